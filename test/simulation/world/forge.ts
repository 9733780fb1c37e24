import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Feedback } from "../../../src/domain/deliveries/feedback.ts"
import { type MergeState, unknownFacts } from "../../../src/domain/deliveries/merge-request.ts"
import { parseMergeRequestUrl } from "../../../src/domain/deliveries/merge-request-url.ts"
import { failure } from "../../../src/domain/sources/source-failure.ts"
import type { Kernel } from "../kernel.ts"
import { Link } from "./link.ts"
import { type Repository, remoteUrl } from "./repository.ts"
import { secret } from "./vault.ts"

export interface Pull {
  readonly url: string
  readonly story: string
  readonly branch: string
  readonly byMotor: boolean
  state: MergeState
  head: string
  target: string
  mergeCommit: string | null
  /** Comments, and failed pipelines with the head of each. */
  readonly feedback: Array<Feedback & { readonly head?: string }>
  /** The evidence that orq has replied to. */
  readonly replies: string[]
}

export const isOpen = ({ state }: { state: string | null }) => state !== "mesclada" && state !== "fechada"

/** `orq/api-11-r2` is of `api/11`. */
export const storyOfBranch = (branch: string) => branch.replace(/^orq\/(\w+)-(\d+).*/, "$1/$2")

const project = {
  tool: "gh",
  host: "github.com",
  path: "loja/app",
  defaultBranch: "main",
  canPush: true,
  canOpenMergeRequests: true,
}

/** One project on one forge, at the level of orq's `Forge` service. */
export class SimulatedForge {
  readonly pulls: Pull[] = []
  readonly link: Link
  #evidence = 0

  constructor(
    readonly kernel: Kernel,
    readonly repository: Repository | undefined,
  ) {
    this.link = new Link(kernel, "forge")
  }

  open(story: string, branch: string, how: Partial<Pull> = {}) {
    const number = this.pulls.length + 1
    const pull: Pull = {
      url: `${remoteUrl}/pull/${number}`,
      story,
      branch,
      byMotor: false,
      state: "aberta",
      head: String(number).padStart(40, "a"),
      target: "main",
      mergeCommit: null,
      feedback: [],
      replies: [],
      ...how,
    }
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

  /** A reviewer's comment, or a failure of the present head's pipeline whose log shows the secret. */
  addFeedback(pull: Pull, kind: Feedback["kind"]) {
    const evidence = `evidencia-${++this.#evidence}`
    if (kind === "revisao") pull.feedback.push({ kind, evidence, text: `Mude ${evidence}`, thread: evidence })
    else pull.feedback.push({ kind, evidence, text: `${evidence} ${secret}`, thread: null, head: pull.head })
  }

  hasConflict = (pull: Pull) =>
    isOpen(pull) && this.repository?.conflicts(this.current(pull).head, pull.target) === true

  /** What the MR still asks of its author. */
  pendingOn = (pull: Pull) =>
    this.current(pull).feedback.filter(({ evidence, head }) =>
      head ? head === pull.head : !pull.replies.includes(evidence),
    )

  #observed(pull: Pull) {
    const { url, state, head, branch, target, mergeCommit } = this.current(pull)
    return {
      ...unknownFacts,
      state,
      head,
      mergeCommit,
      webUrl: url,
      title: branch,
      sourceBranch: branch,
      targetBranch: target,
      pipeline: this.pendingOn(pull).some(({ kind }) => kind === "ci") ? "falhou" : "sucesso",
      approval: "nao_exigida",
      conflict: this.hasConflict(pull),
    }
  }

  #reading<A>(url: string, read: (pull: Pull) => A) {
    const pull = this.at(url)
    return pull ? Either.right(read(pull)) : Either.left(failure("nao_encontrado", `no ${url}`))
  }

  /** Only a batch tells the activity. */
  #inBatch = (pull: Pull) => ({
    ...this.#observed(pull),
    activity: [...this.pendingOn(pull).map(({ evidence }) => evidence), ...pull.replies.map(() => "reply")].join(),
  })

  #found = (pull: Pull) => ({ ref: Either.getOrThrow(parseMergeRequestUrl(pull.url)), observed: this.#observed(pull) })

  #create({ source, target, draft, title, body }) {
    this.link.carry(`create ${source} into ${target}`, `${title}\n${body}`)
    if (!this.repository?.tip("remote", target)) return failure("indisponivel", `no ${target}`, { reason: "http_422" })
    // A forge refuses a duplicate only between the same two branches.
    const existing = this.pulls.find((pull) => isOpen(pull) && pull.branch === source && pull.target === target)
    const how = { byMotor: true, target, state: draft ? "draft" : "aberta" } as const
    this.kernel.count(target === "main" ? "MRs created" : "MRs stacked")
    return Effect.succeed({ ...this.#found(existing ?? this.open(storyOfBranch(source), source, how)), warnings: [] })
  }

  #update(pull: Pull, { target, draft, title = "", body = "" }) {
    this.link.carry(`update ${pull.branch}: ${JSON.stringify({ target, draft })}`, `${title}\n${body}`)
    if (isOpen(pull) && target !== undefined) {
      pull.target = target
      this.kernel.count("MRs retargeted")
    }
    if (isOpen(pull) && draft !== undefined) pull.state = draft ? "draft" : "aberta"
    return this.#observed(pull)
  }

  #reply(pull: Pull, evidence: string, body: string) {
    this.link.carry(`reply to ${evidence}`, body)
    this.kernel.count("replies")
    if (!pull.replies.includes(evidence)) pull.replies.push(evidence)
  }

  #about<A>(what: string, { url }: { url: string }, read: (pull: Pull) => A) {
    return this.link.call(what, () => this.#reading(url, read))
  }

  readonly service = {
    locate: () => Effect.succeed(project),
    resolveProject: () => this.link.call("resolve", () => Effect.succeed(project)),
    observe: ({ refs }) =>
      this.link.call("observe", () =>
        Effect.succeed(new Map(refs.map(({ url }) => [url, this.#reading(url, this.#inBatch)]))),
      ),
    get: (ref) => this.#about("get", ref, (pull) => this.#observed(pull)),
    approvedHead: (ref) => this.#about("approval", ref, () => null),
    findByBranch: (_, branch: string) =>
      this.link.call("find", () => {
        const all = this.pulls.filter((pull) => pull.branch === branch)
        const pull = all.findLast(isOpen) ?? all.at(-1)
        return Effect.succeed(pull && this.#found(pull))
      }),
    openInto: (_, branch: string) =>
      this.link.call("find into", () =>
        Effect.succeed(this.pulls.filter((pull) => isOpen(pull) && pull.target === branch).map(this.#found)),
      ),
    create: (_, request) => this.link.call("create", () => this.#create(request)),
    update: (ref, changes) => this.#about("update", ref, (pull) => this.#update(pull, changes)),
    feedback: (ref, { kinds, handled }) =>
      this.#about("feedback", ref, (pull) =>
        this.pendingOn(pull).filter(({ kind, evidence }) => kinds.includes(kind) && !handled.includes(evidence)),
      ),
    reply: (ref, { evidence }, body: string) => this.#about("reply", ref, (pull) => this.#reply(pull, evidence, body)),
  }
}
