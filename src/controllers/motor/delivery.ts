import * as Effect from "effect/Effect"
import { toolOfHost } from "../../adapters/forge/environment.ts"
import { Forge } from "../../adapters/forge/forge.ts"
import { pushHead } from "../../adapters/git/outgoing.ts"
import { remoteUrl } from "../../adapters/git/workbench.ts"
import { Credentials } from "../../adapters/secrets.ts"
import { isFinished } from "../../domain/deliveries/delivery.ts"
import type { ForgeProject, ForgeTool } from "../../domain/deliveries/merge-request.ts"
import { forgeProjectOf } from "../../domain/deliveries/remote.ts"
import { problem } from "../../domain/errors.ts"
import { mergeRequestBody } from "../../domain/motor/merge-request-body.ts"
import { subjectOf } from "../../domain/motor/subject.ts"
import type { StoryText } from "../../domain/motor/texts.ts"
import type { Work } from "../../domain/motor/work.ts"
import { recordResources } from "../../store/cleanup/resources.ts"
import { write } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { recordBranchDelivery } from "../../store/deliveries/branch-deliveries.ts"
import { storeMergeRequests } from "../../store/deliveries/merge-request-cache.ts"
import { linkMergeRequest } from "../../store/deliveries/merge-requests.ts"
import { saveWork } from "../../store/motor/motor.ts"
import { Suspensions } from "../../store/sources/suspensions.ts"
import { getStory } from "../../store/waves/stories.ts"
import { Settings } from "../../system/settings.ts"
import { Tools } from "../../system/tools.ts"
import type { Task } from "./services.ts"
import type { Site } from "./site.ts"
import { begin } from "./steps.ts"

const clients = { github: "gh", gitlab: "glab" } as const

/** Where the project's MRs go; undefined if it delivers branches. Asked before an agent is paid for. */
export const forgeOf = ({ project, bench }: Site): Task<ForgeProject | undefined> =>
  Effect.gen(function* () {
    if (project.delivery === "branch") return undefined
    const settings = yield* Settings
    const toolFor = (host: string): ForgeTool => (project.forge ? clients[project.forge] : toolOfHost(settings, host))
    const found = forgeProjectOf(yield* remoteUrl(bench), toolFor)
    if (found === undefined) {
      const message = `${project.slug} tem \`entrega: pr\`, mas o remoto ${bench.remote} não é o de uma forja`
      return yield* problem("projetos_invalido", message)
    }
    yield* (yield* Tools).find(found.tool)
    return found
  })

const openMergeRequest = (site: Site, project: ForgeProject, head: string, text: StoryText): Task<Query<unknown>> =>
  Effect.gen(function* () {
    const { story, bench } = site
    const forge = yield* Forge
    const guard = (yield* Suspensions).guard(project, site.guardOptions)
    const found = yield* guard(forge.findByBranch(project, bench.branch))
    // One that ended on this very head is ours, from just before a crash.
    const isOurs = found !== undefined && (!isFinished(found.observed) || found.observed.head === head)
    const request = {
      source: bench.branch,
      target: bench.base,
      title: subjectOf({ template: undefined, story, storyTitle: text.title, agentTitle: undefined }),
      body: mergeRequestBody({ story, text, verified: site.project.verify }),
    }
    const { ref, observed } = isOurs ? found : yield* guard(forge.create(project, request))
    yield* recordResources(story, { approved: { [ref.url]: head } })
    return Effect.flatMap(getStory(story), (current) =>
      Effect.zipRight(linkMergeRequest(current, ref), storeMergeRequests(new Map([[ref.url, observed]]))),
    )
  }).pipe(Effect.provideService(Credentials, site.credentials))

/** Pushes the head and records its MR, or the branch itself, as the story's delivery. */
export const handOver = (
  site: Site,
  forge: ForgeProject | undefined,
  work: Work,
  head: string,
  text: StoryText,
): Task<void> =>
  Effect.gen(function* () {
    const { story, bench, env } = site
    yield* begin(site, "push")
    yield* pushHead(bench, head, env)
    yield* begin(site, "entregar")
    const link = forge
      ? yield* openMergeRequest(site, forge, head, text)
      : Effect.flatMap(getStory(story), (current) => recordBranchDelivery(current, { ...bench, head }))
    yield* write(Effect.zipRight(link, saveWork(story, { ...work, stage: "entrega", head })))
  })
