import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { isFinished } from "../../domain/deliveries/delivery.ts"
import type { Feedback, FeedbackOptions } from "../../domain/deliveries/feedback.ts"
import type { ForgeProject, MergeRequestRef, ObservedMergeRequest } from "../../domain/deliveries/merge-request.ts"
import { parseMergeRequestUrl } from "../../domain/deliveries/merge-request-url.ts"
import type { ResolvedProject, TargetProject } from "../../domain/deliveries/remote.ts"
import { isAnswered, markedReply } from "../../domain/deliveries/reviews.ts"
import { type SourceFailure, unreadable } from "../../domain/sources/source-failure.ts"
import { excerpt, firstCharacters } from "../../domain/text.ts"
import { replaceable } from "../../system/replaceable.ts"
import { Settings } from "../../system/settings.ts"
import { Tools } from "../../system/tools.ts"
import { Git } from "../git/git.ts"
import { type Api, apiOf, type Reading, type Request, whenRefused } from "./api.ts"
import type { Batch } from "./batches.ts"
import type { Contents, MergeRequestChanges, NewMergeRequest, Numbered } from "./dialect.ts"
import { dialects } from "./dialect-by-tool.ts"
import type { ForgeHost } from "./environment.ts"
import { fetchFeedback } from "./feedback.ts"
import { type Clone, readRemotes, resolveClone } from "./remotes.ts"

export interface FoundMergeRequest {
  readonly ref: MergeRequestRef
  readonly observed: ObservedMergeRequest
}

export interface CreatedMergeRequest extends FoundMergeRequest {
  /** What was asked for and did not happen: the draft, a label, a reviewer. */
  readonly warnings: ReadonlyArray<string>
}

/** Under what the stricter forge accepts, with room for a draft's prefix and a reply's mark. */
const maxTitleLength = 245
const maxBodyLength = 65_000

const clipped = (body: string): string => firstCharacters(body, maxBodyLength)

/** The ref names the host that was called, which is the one known to work, whatever the forge calls itself. */
const located = ({ tool, host, path }: ForgeProject, { number, observed }: Numbered): Reading<FoundMergeRequest> => {
  const scheme = observed.webUrl.startsWith("http://") ? "http" : "https"
  return Either.mapBoth(parseMergeRequestUrl(`${scheme}://${host}/${path}/${dialects[tool].urlSegment}/${number}`), {
    onLeft: ({ message }) => unreadable(message),
    onRight: (ref) => ({ ref, observed }),
  })
}

const isOpen = ({ observed }: Numbered): boolean => !isFinished(observed)

/** The forge refused a duplicate, or may have acted on a request whose answer was lost. */
const mayExist = (cause: SourceFailure): boolean =>
  cause.class === "indisponivel" || cause.reason === "http_409" || cause.reason === "http_422"

const warningsOf = (what: string, request: Request<unknown>): Effect.Effect<ReadonlyArray<string>> =>
  Effect.match(request, { onSuccess: () => [], onFailure: ({ message }) => [`a MR ficou sem ${what}: ${message}`] })

/** GitHub and GitLab through their own clients, which hold the logins. It keeps no cache and no suspension. */
export class Forge extends Effect.Service<Forge>()("Forge", {
  effect: Effect.gen(function* () {
    const tools = yield* Tools
    const settings = yield* Settings
    const git = yield* Git

    const api = (target: ForgeHost): Api => apiOf(tools, settings, target)

    /** Our login on that host; null for a token that belongs to no user, such as an app's. */
    const checkLogin = (target: ForgeHost): Request<string | null> =>
      dialects[target.tool].login(api(target)).pipe(whenRefused(null))

    /** The project that a clone's remote names, found without a call; undefined if it is no forge's. */
    const locate = (clone: Clone): Request<ForgeProject | undefined> =>
      Effect.map(readRemotes(git, settings, clone), ({ candidates }) => candidates[0])

    /** Where a clone's MRs go; undefined if its remote is no forge's. */
    const resolveProject = (clone: Clone): Request<ResolvedProject | undefined> =>
      resolveClone(git, settings, clone, (project) => dialects[project.tool].repository(api(project), project.path))

    const contents = (project: ForgeProject): Contents => dialects[project.tool].contents(api(project), project.path)

    /** It fails only if the whole query does; what concerns a single MR is that MR's reading. */
    const observe = (batch: Batch): Request<ReadonlyMap<string, Reading<ObservedMergeRequest>>> =>
      batch.refs.length === 0 ? Effect.succeed(new Map()) : dialects[batch.tool].observe(api(batch), batch)

    /** One REST call, which servers of any age answer. It rarely tells the approval, and never GitHub's pipeline. */
    const get = (ref: MergeRequestRef): Request<ObservedMergeRequest> => dialects[ref.tool].get(api(ref), ref)

    /** The MR's head, if the forge holds an approval of that very commit. */
    const approvedHead = (ref: MergeRequestRef): Request<string | null> =>
      dialects[ref.tool].approvedHead(api(ref), ref)

    const newestFrom = (project: TargetProject, branch: string): Request<ReadonlyArray<Numbered>> =>
      Effect.map(dialects[project.tool].fromBranch(api(project), project, branch), (listed) =>
        listed.filter(({ observed }) => observed.sourceBranch === branch).toSorted((a, b) => b.number - a.number),
      )

    /** The branch's open MR or, failing that, its latest merged or closed one. */
    const findByBranch = (project: TargetProject, branch: string): Request<FoundMergeRequest | undefined> =>
      Effect.gen(function* () {
        const listed = yield* newestFrom(project, branch)
        const chosen = listed.find(isOpen) ?? listed[0]
        return chosen && (yield* located(project, chosen))
      })

    /** Anybody's open MRs that target a branch. */
    const openInto = (project: ForgeProject, branch: string): Request<ReadonlyArray<FoundMergeRequest>> =>
      Effect.gen(function* () {
        const listed = yield* dialects[project.tool].openInto(api(project), project.path, branch)
        const into = listed.filter((mr) => isOpen(mr) && mr.observed.targetBranch === branch)
        return yield* Either.all(into.map((mr) => located(project, mr)))
      })

    /** Safe to repeat: an MR that is already open between the two branches is the result. */
    const create = (project: TargetProject, request: NewMergeRequest): Request<CreatedMergeRequest> =>
      Effect.gen(function* () {
        const { source, target, draft = false, labels = [], reviewers = [] } = request
        const dialect = dialects[project.tool]
        const client = api(project)
        const text = { title: excerpt(request.title, maxTitleLength), body: clipped(request.body) }
        const existing = Effect.flatMap(newestFrom(project, source), (listed) =>
          Effect.fromNullable(listed.find((mr) => isOpen(mr) && mr.observed.targetBranch === target)),
        )
        const { ref, observed } = yield* dialect.create(client, project, { source, target, draft, ...text }).pipe(
          Effect.catchIf(mayExist, (cause) => Effect.orElseFail(existing, () => cause)),
          Effect.flatMap((created) => located(project, created)),
        )
        // One call for each, since a forge refuses a whole list for one bad name.
        const refused = yield* Effect.all([
          ...labels.map((label) => warningsOf(`o rótulo ${label}`, dialect.addLabel(client, ref, label))),
          ...reviewers.map((login) =>
            warningsOf(`o revisor ${login}`, dialect.addReviewer(client, ref, login.replace(/^@/, ""))),
          ),
        ])
        const noDraft = draft && observed.state !== "draft" ? ["a MR não ficou como rascunho"] : []
        return { ref, observed, warnings: [...noDraft, ...refused.flat()] }
      })

    /** A renamed project still answers reads under its old name, but not writes. */
    const underPresentName = (ref: MergeRequestRef): Request<MergeRequestRef> =>
      Effect.map(get(ref), ({ webUrl }) => ({
        ...ref,
        path: Either.getOrElse(parseMergeRequestUrl(webUrl), () => ref).path,
      }))

    /** Safe to repeat. In a repository without drafts, the MR stays an ordinary one. */
    const update = (ref: MergeRequestRef, changes: MergeRequestChanges): Request<ObservedMergeRequest> =>
      Effect.flatMap(underPresentName(ref), (present) =>
        dialects[ref.tool].update(api(ref), present, {
          ...changes,
          title: changes.title && excerpt(changes.title, maxTitleLength),
          body: changes.body && clipped(changes.body),
        }),
      )

    /** What the MR's pipeline and reviewers ask of its author. The text is other people's, and may hold secrets. */
    const feedback = (ref: MergeRequestRef, options: FeedbackOptions): Request<ReadonlyArray<Feedback>> =>
      fetchFeedback(api(ref), ref, options)

    /** Safe to repeat: the reply's mark names its evidence, and is looked for first. */
    const reply = (
      ref: MergeRequestRef,
      { evidence, thread }: Pick<Feedback, "evidence" | "thread">,
      body: string,
    ): Request<void> =>
      Effect.gen(function* () {
        const dialect = dialects[ref.tool]
        const present = yield* underPresentName(ref)
        const discussion = yield* dialect.discussion(api(ref), present)
        if (isAnswered(discussion, evidence)) return
        // If the thread was deleted meanwhile, the reply goes on the MR.
        const place = discussion.threads.some(({ id }) => id === thread) ? thread : null
        yield* dialect.comment(api(ref), present, place, markedReply(evidence, clipped(body)))
      })

    return {
      api,
      checkLogin,
      locate,
      resolveProject,
      contents,
      observe,
      get,
      approvedHead,
      findByBranch,
      openInto,
      create,
      update,
      feedback,
      reply,
    }
  }),
  dependencies: [Tools.Default, Settings.Default, Git.Default],
}) {
  static override readonly DefaultWithoutDependencies = replaceable(this, super.DefaultWithoutDependencies)
}
