import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Pipeline } from "../../../domain/deliveries/merge-request.ts"
import { maybe } from "../../../domain/schema.ts"
import { type Api, type Request, whenRefused } from "../api.ts"
import type { Dialect } from "../dialect.ts"
import { type Connection, connection, nodesOf, pageInfo, pagesOfPull } from "./graphql.ts"
import { repoPath } from "./repository.ts"

const Text = maybe(Schema.String)

/** A check run or, with `context` and `state`, a commit status. */
const Check = Schema.Struct({
  databaseId: maybe(Schema.Number),
  name: Text,
  status: Text,
  conclusion: Text,
  startedAt: Text,
  title: Text,
  summary: Text,
  detailsUrl: Text,
  checkSuite: maybe(
    Schema.Struct({
      conclusion: Text,
      app: maybe(Schema.Struct({ slug: Text })),
      workflowRun: maybe(
        Schema.Struct({
          databaseId: maybe(Schema.Number),
          event: Text,
          workflow: maybe(Schema.Struct({ name: Text })),
        }),
      ),
    }),
  ),
  context: Text,
  state: Text,
  description: Text,
  targetUrl: Text,
})
export type Check = typeof Check.Type

export const HeadChecks = connection(
  Schema.Struct({
    commit: Schema.Struct({ statusCheckRollup: maybe(Schema.Struct({ contexts: connection(Check) })) }),
  }),
)

export const headChecks = (page: string, runFields = "", statusFields = ""): string => `commits(last: 1) {
  nodes { commit { statusCheckRollup { contexts(${page}) { ${pageInfo} nodes {
    ... on CheckRun {
      databaseId name status conclusion startedAt ${runFields}
      checkSuite { conclusion app { slug } workflowRun { databaseId event workflow { name } } }
    }
    ... on StatusContext { context state ${statusFields} }
  } } } } }
}`

const Pull = Schema.Struct({ headRefOid: Schema.String, commits: HeadChecks })

export const checksOf = ({ commits }: Pick<typeof Pull.Type, "commits">): Connection<Check> | undefined =>
  nodesOf(commits)[0]?.commit.statusCheckRollup?.contexts

const nameOf = ({ name, context, checkSuite }: Check): string =>
  [checkSuite?.workflowRun?.workflow?.name, name ?? context].filter(Boolean).join(" / ")

const identityOf = (check: Check): string =>
  JSON.stringify([check.checkSuite?.app?.slug, check.checkSuite?.workflowRun?.event, nameOf(check)])

export const isRunning = ({ status }: Check): boolean => status === "QUEUED" || status === "IN_PROGRESS"

/** A run that has yet to start is the newest of all. */
const startOf = ({ startedAt, conclusion }: Check): number =>
  startedAt ? Date.parse(startedAt) : conclusion ? 0 : Number.MAX_SAFE_INTEGER

/** GitHub keeps listing a run that a later one of the same check has replaced. */
export const withoutSuperseded = (checks: ReadonlyArray<Check>): ReadonlyArray<Check> => {
  const oldestFirst = checks.toSorted((a, b) => startOf(a) - startOf(b) || (a.databaseId ?? 0) - (b.databaseId ?? 0))
  return [...new Map(oldestFirst.map((check) => [identityOf(check), check])).values()]
}

const outcomeOf = ({ conclusion, state }: Check): string => conclusion ?? state ?? "PENDING"

const outcomesOf: ReadonlyArray<readonly [Pipeline, ReadonlyArray<string>]> = [
  ["sucesso", ["SUCCESS", "NEUTRAL", "SKIPPED"]],
  ["rodando", ["PENDING"]],
  ["falhou", ["FAILURE", "ERROR", "TIMED_OUT", "CANCELLED", "ACTION_REQUIRED", "STARTUP_FAILURE"]],
]

/** Any other outcome, such as `EXPECTED` or `STALE`, is a check that has yet to run. */
const stateOf = (check: Check): Pipeline =>
  outcomesOf.find(([, outcomes]) => outcomes.includes(outcomeOf(check)))?.[0] ?? "pendente"

const worstFirst: ReadonlyArray<Pipeline> = ["falhou", "rodando", "pendente", "sucesso"]

export const pipelineOf = (checks: ReadonlyArray<Check>): Pipeline =>
  worstFirst.find((state) => checks.some((check) => stateOf(check) === state)) ?? "sem"

/** A job that fails in a workflow that passes is one that was allowed to fail. */
export const blamesCode = (check: Check): boolean =>
  ["FAILURE", "TIMED_OUT", "STARTUP_FAILURE"].includes(outcomeOf(check)) && check.checkSuite?.conclusion !== "SUCCESS"

const Annotation = Schema.Struct({
  annotation_level: Text,
  path: Text,
  start_line: maybe(Schema.Number),
  message: Text,
})

const asLogLine = ({ annotation_level: level, path, start_line: line, message = "" }: typeof Annotation.Type): string =>
  `##[${level === "failure" ? "error" : "warning"}]${message}${path ? ` (${path}:${line ?? 1})` : ""}`

/** Only Actions has logs, and a job whose runner died says so in an annotation alone. */
const logOf = (api: Api, path: string, check: Check): Request<string> =>
  Effect.gen(function* () {
    const { databaseId: id, checkSuite, title, summary, description } = check
    if (id === undefined) return description ?? ""
    const isActions = checkSuite?.workflowRun !== undefined || checkSuite?.app?.slug === "github-actions"
    const log = isActions ? yield* api.text(`${repoPath(path)}/actions/jobs/${id}/logs`).pipe(whenRefused("")) : ""
    if (log.includes("##[error]")) return log
    const annotations = yield* api
      .get(`${repoPath(path)}/check-runs/${id}/annotations`, Schema.Array(Annotation))
      .pipe(whenRefused([]))
    return Arr.filter([log, title, summary, ...annotations.map(asLogLine)], Boolean).join("\n")
  })

const selection = `headRefOid ${headChecks("first: 100, after: $after", "title summary detailsUrl", "description targetUrl")}`

export const failedPipeline: Dialect["failedPipeline"] = (api, ref) =>
  Effect.map(pagesOfPull(api, ref, selection, Pull, checksOf), (pages) => {
    const head = Arr.lastNonEmpty(pages).headRefOid
    const ofHead = pages.filter(({ headRefOid }) => headRefOid === head)
    const checks = withoutSuperseded(ofHead.flatMap((page) => nodesOf(checksOf(page))))
    // Waiting for the rest lets one turn see every failure.
    const failed = checks.some(isRunning) ? [] : checks.filter(blamesCode)
    const jobs = failed.map((check) => ({
      run: String(check.checkSuite?.workflowRun?.databaseId ?? nameOf(check)),
      name: nameOf(check),
      url: check.detailsUrl ?? check.targetUrl,
      log: logOf(api, ref.path, check),
    }))
    return { head, jobs }
  })
