import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { AbsolutePath, AgentName, BranchName, parseAs, RemoteName, Sha } from "../../../domain/cleanup/resources.ts"
import { parseMergeRequestUrl } from "../../../domain/deliveries/merge-request-url.ts"
import { invalid, problem } from "../../../domain/errors.ts"
import { quoted } from "../../../domain/text.ts"
import { readResources, recordResources, storyPaths } from "../../../store/cleanup/resources.ts"
import { Database, read } from "../../../store/db/database.ts"
import { findStory } from "../../../store/waves/stories.ts"
import { command } from "../../kit/command.ts"
import { argument, flag, listFlag } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { printResources } from "./view.ts"

const absolutePath: Value.Value<string> = { placeholder: "<caminho>", parse: parseAs(AbsolutePath) }

const approval: Value.Value<readonly [url: string, sha: string]> = {
  placeholder: "<url>=<sha>",
  parse: (typed) => {
    // A pasted URL may have a query; a SHA never has a `=`.
    const [, url, sha] = /^(.*)=([^=]*)$/s.exec(typed) ?? []
    return url === undefined
      ? invalid(`${quoted(typed)} não tem a forma <url>=<sha>`)
      : Either.all([Either.map(parseMergeRequestUrl(url), (ref) => ref.url), parseAs(Sha)(sha)])
  },
}

export const save = command({
  summary: "Grava o que foi criado para uma US, para a limpeza saber o que é dela.",
  details: "Completa o recursos.json, cria a pasta temporária e imprime o TMPDIR e os rótulos Docker do worker.",
  example:
    "orq recursos gravar TG-215 --repo ~/src/api --worktree ~/src/api.TG-215 --branch TG-215 --pane tg-215_executor",
  input: {
    ref: argument("ref", Value.storyRef, "a US"),
    repo: flag("repo", absolutePath, "o repositório; vai com --worktree e --branch"),
    worktree: flag("worktree", absolutePath, "o worktree da US nesse repositório"),
    branch: flag("branch", { placeholder: "<nome>", parse: parseAs(BranchName) }, "a branch desse worktree"),
    remote: flag(
      "remoto",
      { placeholder: "<nome>", parse: parseAs(RemoteName) },
      "o remoto dessa branch, se não é origin",
    ),
    panes: listFlag("pane", { placeholder: "<nome>", parse: parseAs(AgentName) }, "nome de um agente da US no Herdr"),
    approved: listFlag("aprovado", approval, "o head aprovado de uma MR"),
  },
  services: Database.Default,
  run: ({ ref, repo, worktree, branch, remote, panes, approved }, output) =>
    Effect.gen(function* () {
      const checkout = repo && worktree && branch ? { repo, worktree, branch, remote } : undefined
      if (!checkout && (repo || worktree || branch || remote)) {
        return yield* problem("uso", "--repo, --worktree e --branch vão juntos, e --remoto só com eles")
      }
      const story = yield* read(findStory(ref))
      const saved = yield* recordResources(story, { checkout, panes, approved: Object.fromEntries(approved) })
      const replaced = saved.previous?.checkouts.filter(
        (each) => worktree && each.worktree === resolve(worktree) && each.branch !== branch,
      )
      const warnings = replaced?.map(
        (each) =>
          `o worktree ${each.worktree} era da branch ${each.branch}, que sai do recursos.json; prefira um caminho novo a cada rodada`,
      )
      yield* printResources(output, story, saved, warnings)
    }),
})

export const show = command({
  summary: "Mostra o recursos.json de uma US.",
  example: "orq recursos ver TG-215",
  input: { ref: argument("ref", Value.storyRef, "a US") },
  services: Database.Default,
  run: ({ ref }, output) =>
    Effect.gen(function* () {
      const story = yield* read(findStory(ref))
      const paths = yield* storyPaths(story)
      const stored = yield* readResources(story)
      if (stored === undefined) {
        return yield* problem(
          "nao_encontrado",
          `${story.key} não tem ${paths.file}`,
          `\`orq recursos gravar ${story.key}\` o cria`,
        )
      }
      yield* printResources(output, story, { ...paths, resources: stored.resources })
    }),
})
