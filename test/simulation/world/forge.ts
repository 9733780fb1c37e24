import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type MergeState, unknownFacts } from "../../../src/domain/deliveries/merge-request.ts"
import { parseMergeRequestUrl } from "../../../src/domain/deliveries/merge-request-url.ts"
import { failure } from "../../../src/domain/sources/source-failure.ts"
import type { Kernel } from "../kernel.ts"
import { Link } from "./link.ts"
import { type Repository, remoteUrl } from "./repository.ts"

export interface Pull {
  readonly url: string
  readonly story: string
  readonly branch: string
  readonly byMotor: boolean
  state: MergeState
  head: string
}

export const isOpen = ({ state }: { state: string | null }) => state !== "mesclada" && state !== "fechada"

/** `orq/api-11-r2` is of `api/11`. */
export const storyOfBranch = (branch: string) => branch.replace(/^orq\/(\w+)-(\d+).*/, "$1/$2")

const project = {
  ...{ tool: "gh", host: "github.com", path: "loja/app" },
  ...{ defaultBranch: "main", canPush: true, canOpenMergeRequests: true },
}

/** One project on one forge, at the level of orq's `Forge` service. */
export class SimulatedForge {
  readonly pulls: Pull[] = []
  readonly link: Link

  constructor(
    kernel: Kernel,
    readonly repository: Repository | undefined,
  ) {
    this.link = new Link(kernel, "forge")
  }

  open(story: string, branch: string, byMotor = false) {
    const number = this.pulls.length + 1
    const url = `${remoteUrl}/pull/${number}`
    const pull: Pull = { url, story, branch, byMotor, state: "aberta", head: String(number).padStart(40, "a") }
    this.pulls.push(pull)
    return this.current(pull)
  }

  /** An open one follows its branch. */
  current(pull: Pull) {
    if (isOpen(pull)) pull.head = this.repository?.tip("remote", pull.branch) ?? pull.head
    return pull
  }

  at = (url: string) => this.pulls.find((pull) => pull.url === url)

  latestOf(story: string) {
    const pull = this.pulls.findLast((each) => each.story === story)
    return pull && this.current(pull)
  }

  #observed(pull: Pull) {
    const { url, state, head, branch } = this.current(pull)
    const health = { pipeline: "sucesso", approval: "nao_exigida", conflict: false }
    return {
      ...unknownFacts,
      state,
      head,
      webUrl: url,
      title: branch,
      sourceBranch: branch,
      targetBranch: "main",
      ...health,
    }
  }

  #reading(url: string) {
    const pull = this.at(url)
    return pull ? Either.right(this.#observed(pull)) : Either.left(failure("nao_encontrado", `no ${url}`))
  }

  #found = (pull: Pull) => ({ ref: Either.getOrThrow(parseMergeRequestUrl(pull.url)), observed: this.#observed(pull) })

  #openFrom = (branch: string) => this.pulls.find((pull) => pull.branch === branch && isOpen(pull))

  readonly service = {
    locate: () => Effect.succeed(project),
    resolveProject: () => this.link.call("resolve", () => Effect.succeed(project)),
    approvedHead: () => this.link.call("approval", () => Effect.succeed(null)),
    openInto: () => this.link.call("open into", () => Effect.succeed([])),
    observe: ({ refs }) =>
      this.link.call("observe", () => Effect.succeed(new Map(refs.map(({ url }) => [url, this.#reading(url)])))),
    get: ({ url }) => this.link.call("get", () => this.#reading(url)),
    findByBranch: (_, branch: string) =>
      this.link.call("find", () => {
        const pull = this.#openFrom(branch) ?? this.pulls.findLast((each) => each.branch === branch)
        return Effect.succeed(pull && this.#found(pull))
      }),
    create: (_, { source }) =>
      this.link.call("create", () => {
        this.link.kernel.log(`forge create ${source}`)
        const pull = this.#openFrom(source) ?? this.open(storyOfBranch(source), source, true)
        return Effect.succeed({ ...this.#found(pull), warnings: [] })
      }),
  }
}
