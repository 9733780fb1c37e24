import * as Effect from "effect/Effect"
import { failure, type SourceFailure } from "../../domain/sources/source-failure.ts"
import { Git } from "./git.ts"
import { remoteTips } from "./landing.ts"
import { type GitCall, run, sharedFailure } from "./run-in-checkout.ts"

/** Asks the remote, because a clone's `origin/HEAD` may be missing, and is not updated by a fetch. */
const askRemote = (repo: string, remote: string): GitCall<string> =>
  Effect.gen(function* () {
    const result = yield* run(repo, ["ls-remote", "--symref", remote, "HEAD"], { timeout: "2 minutes" })
    if (result.exitCode !== 0) return yield* sharedFailure("ls-remote", result)
    const named = /^ref: refs\/heads\/([^-\s]\S*)\tHEAD$/m.exec(result.stdout)?.[1]
    if (named !== undefined) return named

    // The HEAD of a bare repository often names a branch that was never pushed.
    const branches = [...(yield* remoteTips(repo, remote)).keys()]
    const usual = ["main", "master"].find((name) => branches.includes(name))
    const only = branches.length === 1 ? branches[0] : undefined
    const why = branches.length === 0 ? "ainda não tem branches: faça o primeiro push" : "não tem uma branch padrão"
    return (
      usual ?? only ?? (yield* failure("indisponivel", `o remoto ${remote} de ${repo} ${why}, ou declare \`base\``))
    )
  })

/** Each remote's default branch, asked once in a process. A failure is not remembered. */
export class DefaultBranches extends Effect.Service<DefaultBranches>()("DefaultBranches", {
  effect: Effect.map(Git, (git) => {
    const known = new Map<string, string>()

    const of = (repo: string, remote: string): Effect.Effect<string, SourceFailure> =>
      Effect.gen(function* () {
        const key = `${remote} ${repo}`
        const branch = known.get(key) ?? (yield* Effect.provideService(askRemote(repo, remote), Git, git))
        known.set(key, branch)
        return branch
      })

    return { of }
  }),
  dependencies: [Git.Default],
}) {}
