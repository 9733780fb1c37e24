import { readdirSync, readFileSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"

export const percentile = (samples: number[], share: number) =>
  samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * share))] ?? Number.NaN

export const median = (samples: number[]) => percentile(samples, 0.5)

export async function timed(action: () => unknown) {
  const start = performance.now()
  await action()
  return performance.now() - start
}

/** Median milliseconds of each action. They take turns, so that a noisy moment slows all of them alike. */
export async function interleaved<Name extends string>(actions: Record<Name, (round: number) => unknown>, rounds = 40) {
  const entries = Object.entries<(round: number) => unknown>(actions).map(([name, action]) => ({
    name,
    action,
    samples: [] as number[],
  }))
  for (let round = 0; round < rounds; round++) {
    for (const { action, samples } of entries) samples.push(await timed(() => action(round)))
  }
  return Object.fromEntries(entries.map(({ name, samples }) => [name, median(samples)])) as Record<Name, number>
}

/** A running process as the kernel sees it. */
export function usageOf(pid: number | undefined) {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? []
  const tasks = readdirSync(`/proc/${pid}/task`).map((task) => `/proc/${pid}/task/${task}`)
  return {
    cpuSeconds: (Number(stat[11]) + Number(stat[12])) / 100,
    /** Page faults of the children that it has waited for. It moves whenever one has run. */
    childFaults: Number(stat[8]),
    children: tasks.flatMap((task) => readFileSync(`${task}/children`, "utf8").split(" ").filter(Boolean)).length,
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
    mebibytes: Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024,
  }
}

/** What a process costs while left alone. */
export async function idleCost(pid: number | undefined, seconds = 60) {
  const before = usageOf(pid)
  await sleep(seconds * 1000)
  const after = usageOf(pid)
  return {
    percentOfCore: (100 * (after.cpuSeconds - before.cpuSeconds)) / seconds,
    mebibytes: after.mebibytes,
    spawned: after.childFaults !== before.childFaults || after.children > 0,
  }
}

/** A benchmark reports and never fails on a figure: a busy machine is no fault of the code. */
export function report(measure: string, value: number, unit: string, limit?: number) {
  const verdict = limit === undefined ? "" : `  (limit ${limit}${unit}: ${value <= limit ? "met" : "MISSED"})`
  console.log(`${measure.padEnd(68)}${String(Number(value.toFixed(2))).padStart(9)}${unit}${verdict}`)
}
