import * as Effect from "effect/Effect"
import type { MergeRequestRef } from "../../domain/deliveries/merge-request.ts"
import { type ErrorCode, problem } from "../../domain/errors.ts"
import type { Spec } from "../../domain/specs/spec.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { execute, type Fragment, fragment, now, type Query } from "../db/query.ts"
import { linkMergeRequest } from "../deliveries/merge-requests.ts"
import { record } from "../waves/journal.ts"
import { getStory } from "../waves/stories.ts"
import { listLinks } from "./links.ts"

export const requireSpec = ({ key, spec }: Story, code: ErrorCode = "nao_encontrado"): Query<Spec> =>
  spec
    ? Effect.succeed(spec)
    : problem(code, `${key} não tem spec`, `registre-a com \`orq spec registrar ${key} --caminho <pasta> --mr <url>\``)

export const isStory = ({ project, ref }: StoryRef): Fragment => fragment`projeto = ${project} AND ref = ${ref}`

export interface NewSpec {
  readonly folder: string
  readonly mergeRequest: MergeRequestRef
  readonly replace: boolean
}

export interface Registered {
  readonly spec: Spec
  readonly linked: boolean
  readonly previous: Spec | null
  readonly activeLinks: number
}

/** A replacement keeps the old MR linked and the public links valid, and drops all that was read of the old spec. */
export const registerSpec = (story: Story, { folder, mergeRequest, replace }: NewSpec): Query<Registered> =>
  Effect.gen(function* () {
    const previous = story.spec
    if (previous && !replace) {
      return yield* problem("spec_ja_registrada", `${story.key} já tem a spec ${previous.folder}`)
    }
    const { created: linked, mergeRequest: link } = yield* linkMergeRequest(story, mergeRequest)
    const at = yield* now
    yield* execute`
      INSERT INTO spec (projeto, ref, caminho, mr_url, registrada_em, atualizada_em)
      VALUES (${story.project}, ${story.ref}, ${folder}, ${link.url}, ${at}, ${at})
      ON CONFLICT (projeto, ref) DO UPDATE SET caminho = excluded.caminho, mr_url = excluded.mr_url,
        atualizada_em = excluded.atualizada_em, versao = versao + 1`
    yield* execute`DELETE FROM spec_conferencia WHERE ${isStory(story)}`
    yield* execute`DELETE FROM spec_arquivo WHERE ${isStory(story)}`
    yield* execute`DELETE FROM spec_versao WHERE ${isStory(story)}`
    yield* execute`DELETE FROM spec_leitura WHERE ${isStory(story)}`

    const activeLinks = (yield* listLinks(story)).filter(({ state }) => state === "ativo").length
    yield* record("spec.registrar", story, {
      caminho: folder,
      mr_url: link.url,
      mr_ligada: linked,
      substituiu: previous !== null,
      ...(previous && {
        anterior: { caminho: previous.folder, mr_url: previous.mergeRequestUrl },
        versao: previous.version + 1,
        links_ativos: activeLinks,
      }),
    })
    return { spec: yield* requireSpec(yield* getStory(story)), linked, previous, activeLinks }
  })
