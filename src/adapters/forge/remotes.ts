import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { ForgeProject, ForgeTool } from "../../domain/deliveries/merge-request.ts"
import {
  forgeProjectOf,
  mergeRequestDestinations,
  parseRemotes,
  type Remote,
  type ResolvedProject,
  sshHostOf,
  webHostOf,
} from "../../domain/deliveries/remote.ts"
import { failure } from "../../domain/sources/source-failure.ts"
import { runProcess } from "../../system/process.ts"
import type { HostSettings } from "../../system/settings.ts"
import type { Git } from "../git/git.ts"
import type { Request } from "./api.ts"
import type { Repository } from "./dialect.ts"
import { isTrusted, toolOfHost } from "./environment.ts"

export interface Clone {
  readonly repo: string
  /** The one that we push to. */
  readonly remote: string
  /** By default it is told from the host's name. */
  readonly tool?: ForgeTool | undefined
}

/** The host that SSH would connect to for this name. `-G` prints the configuration and connects to nothing. */
const hostBehind = (settings: HostSettings, repo: string, command: string, alias: string): Effect.Effect<string> =>
  runProcess("/bin/sh", ["-c", `${command} -G "$1"`, "sh", alias], { env: settings.env, cwd: repo }).pipe(
    Effect.map(({ stdout }) => /^hostname (\S+)$/m.exec(stdout)?.[1] ?? alias),
    Effect.orElseSucceed(() => alias),
  )

interface CloneRemotes {
  readonly remotes: ReadonlyArray<Remote>
  /** The projects that our remote may be, likeliest first. */
  readonly candidates: ReadonlyArray<ForgeProject>
  readonly candidatesAt: (urls: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<ForgeProject>>
}

/** What git and SSH know, without asking a forge. */
export const readRemotes = (git: Git, settings: HostSettings, { repo, remote, tool }: Clone): Request<CloneRemotes> =>
  Effect.gen(function* () {
    const output = (...args: ReadonlyArray<string>): Request<string> =>
      Effect.map(git.run(repo, args), ({ stdout }) => stdout.trim())
    const remotes = parseRemotes(yield* output("config", "--get-regexp", "^remote\\."), yield* output("remote", "-v"))
    const ours = remotes.find(({ name }) => name === remote)
    if (!ours) return yield* failure("indisponivel", `${repo} não é um repositório git com o remoto ${remote}`)
    const ssh = settings.env.GIT_SSH_COMMAND || (yield* output("config", "--get", "core.sshCommand")) || "ssh"
    const toolFor = (host: string): ForgeTool => tool ?? toolOfHost(settings, host)

    const projectsAt = (url: string): Effect.Effect<ReadonlyArray<ForgeProject>> =>
      Effect.gen(function* () {
        const written = forgeProjectOf(url, toolFor)
        const alias = sshHostOf(url)
        if (!written || !alias) return Arr.fromNullable(written)
        const host = webHostOf(yield* hostBehind(settings, repo, ssh, alias))
        return [{ ...written, host, tool: toolFor(host) }, written]
      })

    /** An alias may stand for the forge's name or for an address that only SSH uses, so both are candidates. */
    const candidatesAt = (urls: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<ForgeProject>> =>
      Effect.map(Effect.forEach(new Set(urls), projectsAt), (found) => {
        const all = Arr.dedupeWith(found.flat(), (a, b) => a.host === b.host)
        const known = all.find((project) => isTrusted(settings, project))
        const qualified = all.filter(({ host }) => host.includes("."))
        return known ? [known] : qualified.length > 0 ? qualified : all
      })

    return { remotes, candidates: yield* candidatesAt(ours.pushUrls), candidatesAt }
  })

export const resolveClone = (
  git: Git,
  settings: HostSettings,
  clone: Clone,
  lookUp: (project: ForgeProject) => Request<Repository>,
): Request<ResolvedProject | undefined> =>
  Effect.gen(function* () {
    const { remotes, candidates, candidatesAt } = yield* readRemotes(git, settings, clone)
    if (candidates.length === 0) return undefined
    const [project, own] = yield* Effect.validateFirst(candidates, (each) =>
      Effect.map(lookUp(each), (found) => [each, found] as const),
    ).pipe(Effect.mapError((causes) => Arr.unsafeGet(causes, 0)))

    const destination = Effect.gen(function* () {
      for (const { urls, path } of mergeRequestDestinations(remotes, project.tool)) {
        const onHost = (yield* candidatesAt(urls)).find(({ host }) => host === project.host)
        if (onHost) return yield* lookUp({ ...project, path: path ?? onHost.path })
      }
      return own
    })
    // Only a fork can send an MR elsewhere; any other `upstream` is just where the code once came from.
    const target = own.isFork ? yield* destination : own
    return {
      ...project,
      path: target.path,
      fork: target.path === own.path ? undefined : { path: own.path, id: own.id, targetId: target.id },
      defaultBranch: target.defaultBranch,
      canPush: own.canPush,
      canOpenMergeRequests: target.canOpenMergeRequests,
    }
  })
