import { excerpt, firstCharacters } from "../text.ts"
import { type Feedback, lastThatFit, visibleText } from "./feedback.ts"

export interface FailedJob {
  /** Its pipeline or workflow run, which a retry keeps. */
  readonly run: string
  readonly name: string
  readonly url?: string | undefined
  readonly log: string
}

/** A large matrix fails the same way many times over, so the jobs after these are only named. */
export const jobsToRead = 8

const maxLogsLength = 24_000
const maxLogLength = 8_000
const maxLineLength = 1_000

const escapeCharacter = "\u001b"
const terminalCode = new RegExp(`${escapeCharacter}\\[[0-?]*[ -/]*[@-~]`, "g")
/** GitLab's is followed by the number and the kind of the stream. */
const timestamp = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z (?:[\da-f]{2}[OE][ +])?/
const sectionMark = /section_(?:start|end):\d+:\S*|^##\[(?:end)?group\]/g

/** A progress bar redraws its line after a carriage return; only its last state is kept. */
const cleanLine = (line: string): string => {
  const plain = line.replace(timestamp, "").replace(terminalCode, "").replace(sectionMark, "")
  return firstCharacters(visibleText(plain.split("\r").findLast(Boolean) ?? "").trimEnd(), maxLineLength)
}

/** The end of a log as a person would read it. What Actions prints after the last error is its own tidying up. */
export const logTail = (log: string, length: number): string => {
  const lastError = log.lastIndexOf("##[error]")
  const tidying = lastError === -1 ? -1 : log.slice(lastError).search(/\n.*(Post job cleanup|Cleaning up orphan)/)
  const relevant = tidying === -1 ? log : log.slice(0, lastError + tidying)
  const lines = relevant.split("\n").slice(-2_000).map(cleanLine).filter(Boolean)
  return lastThatFit(lines, length).join("\n")
}

/** GitHub reports these as any other failure, and only its own error line tells them apart. */
const runnerFailure =
  /^(?:\S+ )?##\[error\]The (?:(?:self-hosted |hosted )?runner\b.*(?:lost communication|received a shutdown signal|encountered an error)|job was not (?:started|acquired))/m

const evidencePrefix = (head: string): string => `ci:${head}:`

/** Evidence lists its runs, so a failure that was handled stays so when another run on that head turns red or green. */
export const unhandledJobs = <Job extends Pick<FailedJob, "run">>(
  head: string,
  jobs: ReadonlyArray<Job>,
  handled: ReadonlyArray<string>,
): ReadonlyArray<Job> => {
  const prefix = evidencePrefix(head)
  const runs = handled.filter((each) => each.startsWith(prefix)).flatMap((each) => each.slice(prefix.length).split(","))
  return jobs.filter(({ run }) => !runs.includes(encodeURIComponent(run)))
}

/** One item for all of a head's failed jobs, or none if only the runners failed. */
export const ciFeedback = (head: string, jobs: ReadonlyArray<FailedJob>): ReadonlyArray<Feedback> => {
  const read = jobs.slice(0, jobsToRead).filter(({ log }) => !runnerFailure.test(log))
  if (read.length === 0) return []
  const others = jobs.slice(jobsToRead)
  const length = Math.min(maxLogLength, maxLogsLength / read.length)
  const parts = read.map(({ name, url, log }) => {
    const heading = visibleText(excerpt(`Job que falhou: ${name}${url ? ` (${url})` : ""}`))
    return `${heading}\n${logTail(log, length) || "(a forja não deu o log)"}`
  })
  const rest = visibleText(excerpt(others.map(({ name }) => name).join(", "), maxLineLength))
  const runs = new Set([...read, ...others].map(({ run }) => encodeURIComponent(run)))
  const text = [...parts, ...(rest ? [`Também falharam: ${rest}`] : [])].join("\n\n")
  return [{ kind: "ci", evidence: evidencePrefix(head) + [...runs].sort().join(","), text, thread: null }]
}
