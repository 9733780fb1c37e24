import { join } from "node:path"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schedule from "effect/Schedule"
import { Herdr } from "../../adapters/herdr/herdr.ts"
import * as Layout from "../../adapters/herdr/layout.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import {
  type CentralPane,
  type CentralReport,
  coordinatorOfLabel,
  inReportOrder,
  launchLine,
  type Occupant,
  occupantOf,
  ownLabel,
  type PaneReport,
  planPanes,
} from "../../domain/herdr/central.ts"
import { asProblem, type SourceFailure } from "../../domain/sources/source-failure.ts"
import { formatDuration } from "../../domain/time.ts"
import { isOpen } from "../../domain/waves/wave.ts"
import { Database } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { currentSnapshot } from "../../store/snapshot.ts"
import { ownCommand } from "../../system/build.ts"
import { holdLock } from "../../system/flock.ts"
import { type HostSettings, Settings } from "../../system/settings.ts"
import { findTool, toolNames, toolVariable } from "../../system/tools.ts"
import { arrange } from "./arrange.ts"

export interface CentralRequest {
  /** The workspace's label. */
  readonly name: string
  readonly focus: boolean
  /** With nobody asking, the workspace is neither created nor closed. */
  readonly unattended: boolean
  /** Herdr may have just restored its panes. */
  readonly shellsAreNew?: boolean
}

type HerdrCall<A> = Effect.Effect<A, SourceFailure, Herdr>

const startUpLimit = Duration.seconds(5)

const zoomWarning = "há um pane ampliado na Central; a grade se refaz quando o zoom for desfeito"

export const centralName = (settings: HostSettings): string => settings.value("ORQ_CENTRAL_NOME") ?? "Central"

export const coordinatorsAtWork: Query<ReadonlyArray<string>> = Effect.map(currentSnapshot, ({ coordinators }) =>
  coordinators.filter(({ waves }) => waves.some(isOpen)).map(({ name }) => name),
)

/** A pane has the server's variables, so ours are handed over. */
const shellFor = (settings: HostSettings, stateDir: string): Layout.Shell => {
  const tools = toolNames.flatMap((tool) => {
    const found = tool === "herdr" ? Either.getOrUndefined(findTool(settings, tool))?.path : undefined
    const path = found ?? settings.value(toolVariable(tool))
    return path === undefined ? [] : [[toolVariable(tool), path] as const]
  })
  return { cwd: settings.home, env: { ORQ_STATE_DIR: stateDir, ...Object.fromEntries(tools) } }
}

const findWorkspace = (label: string): HerdrCall<Layout.Workspace | undefined> =>
  Effect.map(Layout.listWorkspaces, (all) => all.find((workspace) => workspace.label === label))

/**
 * A workspace is born with an unlabelled pane, which a later run could not tell from a stranger's. So it goes by a
 * provisional name until that pane is labelled.
 */
const foundWorkspace = (name: string, coordinator: string, shell: Layout.Shell): HerdrCall<Layout.Workspace> =>
  Effect.gen(function* () {
    const workspace = (yield* findWorkspace(ownLabel(name))) ?? (yield* Layout.createWorkspace(ownLabel(name), shell))
    const [first] = yield* Layout.listPanes(workspace.id)
    if (first && first.label === undefined) yield* Layout.renamePane(first.id, ownLabel(coordinator))
    yield* Layout.renameWorkspace(workspace.id, name)
    return workspace
  })

const occupantNow = (paneId: string, coordinator: string): HerdrCall<Occupant> =>
  Effect.map(Layout.foregroundOf(paneId), (foreground) => occupantOf(coordinator, foreground))

/** Who is in the pane once one of `expected` is, or when the limit passes. */
const awaitOccupant = (
  paneId: string,
  coordinator: string,
  ...expected: Array<Occupant["_tag"]>
): HerdrCall<Occupant> =>
  Effect.repeat(occupantNow(paneId, coordinator), {
    schedule: Schedule.spaced("40 millis").pipe(
      Schedule.upTo(startUpLimit),
      Schedule.passthrough<number, Occupant, never>,
    ),
    until: ({ _tag }) => expected.includes(_tag),
  })

/** A new shell shows other processes while it runs its start-up files, so it is given time to reach its prompt. */
const inspect = (panes: ReadonlyArray<Layout.Pane>, shellsAreNew: boolean): HerdrCall<ReadonlyArray<CentralPane>> =>
  Effect.forEach(
    panes.flatMap(({ id, label }) => {
      const coordinator = coordinatorOfLabel(label)
      return coordinator === undefined ? [] : [{ id, coordinator }]
    }),
    ({ id, coordinator }) =>
      Effect.map(
        shellsAreNew ? awaitOccupant(id, coordinator, "Shell", "Tui") : occupantNow(id, coordinator),
        (occupant) => ({ id, coordinator, occupant }),
      ),
    { concurrency: shellsAreNew ? "unbounded" : 1 },
  )

const launch = (pane: PaneReport, stateDir: string): HerdrCall<PaneReport> =>
  Effect.gen(function* () {
    const { paneId, coordinator, action } = pane
    if (action !== "criado" && action !== "relancado") return pane
    const before = yield* awaitOccupant(paneId, coordinator, "Shell")
    if (before._tag === "Other") return { ...pane, action: "ocupado", detail: before.description }
    if (before._tag === "Shell") yield* Layout.runInShell(paneId, launchLine(ownCommand(), stateDir, coordinator))
    const after = yield* awaitOccupant(paneId, coordinator, "Tui")
    return after._tag === "Tui" ? pane : { ...pane, detail: `o TUI não apareceu em ${formatDuration(startUpLimit)}` }
  })

/** One pass that leaves the workspace with a TUI per coordinator at work, in a grid. It may be killed at any call. */
export const convergeCentral = ({
  name,
  focus,
  unattended,
  shellsAreNew = false,
}: CentralRequest): Effect.Effect<CentralReport, OrqError, Database | Herdr | Settings> =>
  Effect.gen(function* () {
    const { stateDir, read } = yield* Database
    const herdr = yield* Herdr
    const shell = shellFor(yield* Settings, stateDir)
    yield* holdLock(join(stateDir, "central.lock"), {
      wait: "30 seconds",
      onBusy: () => problem("herdr_falhou", "outro processo arruma a Central há mais de 30 s", "tente de novo"),
    })
    const wanted = yield* read(coordinatorsAtWork)
    const absent = { workspace: name, workspaceId: null, created: false, focused: false, panes: [], warnings: [] }

    const known = yield* findWorkspace(name)
    const workspace = known ?? (wanted[0] && !unattended ? yield* foundWorkspace(name, wanted[0], shell) : undefined)
    if (workspace === undefined) return absent
    const created = known === undefined
    const present = yield* Layout.listPanes(workspace.id)
    const { missing, existing } = planPanes(wanted, yield* inspect(present, created || shellsAreNew))

    // Creating comes first: a workspace goes away with its last pane.
    const born = yield* Effect.forEach(missing, (coordinator) =>
      Effect.map(
        Layout.createPane(workspace.id, ownLabel(coordinator), shell),
        (paneId): PaneReport => ({ coordinator, paneId, action: "criado", detail: null }),
      ),
    )
    const surplus = existing.filter(({ action }) => action === "fechado")
    const empties = surplus.length === present.length + born.length
    const closing = empties && unattended ? surplus.slice(1) : surplus
    yield* Effect.forEach(closing, ({ paneId }) => herdr.closePane(paneId))
    if (empties && !unattended) return { ...absent, panes: inReportOrder(wanted, existing) }

    const { tabId, heldByZoom } = yield* arrange(workspace.id, { mayFocus: focus })
    const labelled = existing.map(
      (pane): PaneReport => (created && pane.action === "relancado" ? { ...pane, action: "criado" } : pane),
    )
    const panes = yield* Effect.forEach([...labelled, ...born], (pane) => launch(pane, stateDir), {
      concurrency: "unbounded",
    })
    if (focus) yield* Layout.focusWorkspace(workspace.id)
    if (focus && tabId !== undefined && tabId !== workspace.activeTabId) yield* Layout.focusTab(tabId)
    return {
      workspace: name,
      workspaceId: workspace.id,
      created,
      focused: focus,
      panes: inReportOrder(wanted, panes),
      warnings: heldByZoom ? [zoomWarning] : [],
    }
  }).pipe(Effect.scoped, Effect.catchTag("SourceFailure", asProblem("herdr_falhou")))
