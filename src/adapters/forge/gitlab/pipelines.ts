import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { maybe } from "../../../domain/schema.ts"
import { type Api, type Request, whenRefused } from "../api.ts"
import type { Dialect, FailedPipeline } from "../dialect.ts"
import { mergeRequestPath } from "./merge-requests.ts"
import { projectPath } from "./project.ts"

const Text = maybe(Schema.String)

const Pipeline = Schema.Struct({
  id: Schema.Int,
  project_id: maybe(Schema.Int),
  status: Text,
  sha: Text,
  ref: Text,
  web_url: Text,
  yaml_errors: Text,
})
type Pipeline = typeof Pipeline.Type

const Job = Schema.Struct({
  id: Schema.Int,
  name: Schema.String,
  allow_failure: maybe(Schema.Boolean),
  failure_reason: Text,
  web_url: Text,
  downstream_pipeline: maybe(Pipeline),
})

const MergeRequest = Schema.Struct({ sha: Text, head_pipeline: maybe(Pipeline) })
const Commit = Schema.Struct({ parent_ids: Schema.Array(Schema.String) })

/** As deep as GitLab lets child pipelines nest. */
const maxDepth = 2

/** Every other reason is the runner's, the scheduler's or a person's. */
const blamesCode = ({ allow_failure: allowed, failure_reason: reason = "script_failure" }: typeof Job.Type): boolean =>
  !allowed && reason === "script_failure"

/** Right after a push the MR still shows the previous pipeline. A merged-results one runs on a merge of the head. */
const ranOn = (api: Api, project: string, { sha, ref = "" }: Pipeline, head: string): Request<boolean> => {
  if (sha === undefined || sha === head) return Effect.succeed(true)
  if (!/^refs\/merge-requests\/\d+\/(merge|train)$/.test(ref)) return Effect.succeed(false)
  return api.get(`${project}/repository/commits/${encodeURIComponent(sha)}`, Commit).pipe(
    Effect.map(({ parent_ids: parents }) => parents.includes(head)),
    whenRefused(true),
  )
}

type Jobs = ReadonlyArray<Omit<FailedPipeline["jobs"][number], "run">>

/** The lists leave out a job that was retried. */
const failedJobs = (api: Api, path: string, pipeline: Pipeline, depth: number): Request<Jobs> =>
  Effect.gen(function* () {
    const { id, yaml_errors: yamlErrors } = pipeline
    if (yamlErrors) return [{ name: ".gitlab-ci.yml", url: pipeline.web_url, log: Effect.succeed(yamlErrors) }]
    const project = projectPath(pipeline.project_id ?? path)
    const failed = (kind: string): Request<ReadonlyArray<typeof Job.Type>> =>
      api.list(`${project}/pipelines/${id}/${kind}?scope[]=failed`, Job).pipe(whenRefused([]))
    const own = (yield* failed("jobs"))
      .filter(blamesCode)
      .map((job) => ({ name: job.name, url: job.web_url, log: api.text(`${project}/jobs/${job.id}/trace`) }))
    const children = (depth < maxDepth ? yield* failed("bridges") : []).flatMap((bridge) =>
      bridge.downstream_pipeline && !bridge.allow_failure ? [bridge.downstream_pipeline] : [],
    )
    return [...own, ...(yield* Effect.forEach(children, (child) => failedJobs(api, path, child, depth + 1))).flat()]
  })

export const failedPipeline: Dialect["failedPipeline"] = (api, ref) =>
  Effect.gen(function* () {
    const { sha: head = "", head_pipeline: pipeline } = yield* api.get(mergeRequestPath(ref), MergeRequest)
    if (pipeline?.status !== "failed") return { head, jobs: [] }
    if (!(yield* ranOn(api, projectPath(pipeline.project_id ?? ref.path), pipeline, head))) return { head, jobs: [] }
    const jobs = yield* failedJobs(api, ref.path, pipeline, 0)
    return { head, jobs: jobs.map((job) => ({ ...job, run: String(pipeline.id) })) }
  })
