import { expect } from "vitest"
import type { Herdr } from "../support/herdr/index.ts"
import { makeOrq, type Orq } from "../support/orq.ts"

const READS = /\.(list|get|export|process_info|snapshot|subscribe|report_metadata)$/

export const isWrite = ({ method }: { method: string }) => !READS.test(method)

/** An installation whose waves are opened and closed straight in the database, which is quicker than by command. */
export async function withCoordinators(herdr: Herdr, names: string[], env = {}) {
  const orq = makeOrq({ ...herdr.env, ...env })
  await orq.json("coord list")
  for (const name of names) openWave(orq, name)
  return orq
}

export function openWave(orq: Orq, name: string) {
  const at = "2026-01-01T00:00:00Z"
  orq.sql("INSERT OR IGNORE INTO coordenador (nome, registrado_em) VALUES (?, ?)", name, at)
  orq.sql(
    "INSERT INTO onda (coordenador, titulo, autorizacao_ate, ordem, criada_em) VALUES (?, 'Onda', 'merge', 'livre', ?)",
    name,
    at,
  )
}

export const closeWave = (orq: Orq, name: string) =>
  orq.sql("UPDATE onda SET encerrada_em = '2026-01-02T00:00:00Z' WHERE coordenador = ?", name)

export const actions = (report) => Object.fromEntries(report.panes.map((pane) => [pane.coordenador, pane.acao]))

export async function centralPanes(herdr: Herdr) {
  const { workspaces, panes } = await herdr.snapshot()
  const central = workspaces.find(({ label }) => label === "Central")
  return panes.filter(({ workspace_id }) => workspace_id === central?.workspace_id)
}

export const paneOf = async (herdr: Herdr, name: string) =>
  (await centralPanes(herdr)).find(({ label }) => label === `orq · ${name}`)?.pane_id

export async function processIn(herdr: Herdr, pane_id: string | undefined) {
  const { process_info } = await herdr.call("pane.process_info", { pane_id })
  const { pid, argv } = process_info.foreground_processes[0]
  return { pid, argv }
}

/** The coordinators in each row of cells on the screen, judged by Herdr's rectangles and not by its tree. */
async function rowsOnScreen(herdr: Herdr) {
  const panes = (await centralPanes(herdr)).filter(({ label }) => label?.startsWith("orq · "))
  if (panes.length === 0) return []
  const { layout } = await herdr.call("pane.layout", { pane_id: panes[0]?.pane_id })
  const cells = panes.map(({ pane_id, label }) => ({
    name: label?.slice("orq · ".length),
    ...(layout.panes.find((each) => each.pane_id === pane_id)?.rect ?? { y: Number.POSITIVE_INFINITY }),
  }))
  const tops = [...new Set(cells.map(({ y }) => y))].sort((a, b) => a - b)
  return tops.map((top) => cells.filter(({ y }) => y === top).sort((a, b) => a.x - b.x))
}

export async function expectGrid(herdr: Herdr, names: string[]) {
  const rows = await rowsOnScreen(herdr)
  const wanted = names.flatMap((_, index) => (index % 2 === 0 ? [names.slice(index, index + 2)] : []))
  expect(rows.map((row) => row.map(({ name }) => name))).toEqual(wanted)
  if (names.length === 0) return
  const spread = (sizes: number[]) => Math.max(...sizes) - Math.min(...sizes)
  expect(spread(rows.flat().map(({ height }) => height))).toBeLessThanOrEqual(1)
  expect(spread(rows.map((row) => row.reduce((sum, { width }) => sum + width, 0)))).toBe(0)
  for (const row of rows) expect(spread(row.map(({ width }) => width))).toBeLessThanOrEqual(1)
}
