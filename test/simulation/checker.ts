import { existsSync } from "node:fs"
import { join } from "node:path"
import { isDeepStrictEqual } from "node:util"
import Sqlite from "better-sqlite3"
import * as Cause from "effect/Cause"
import type { Command } from "./commands.ts"
import type { Process } from "./kernel.ts"
import { type Event, Model, storedFacts } from "./model.ts"
import { checkTurn } from "./turn-rules.ts"
import { isOpen } from "./world/forge.ts"
import { coordinatorPane, strangerPane } from "./world/herdr.ts"
import { raceMillis } from "./world/link.ts"
import { strangerBranch } from "./world/repository.ts"
import { allStories, strangerFiles, type World } from "./world/world.ts"

export const foreignValue = "de outro produtor"

const hasTwins = (keys: string[]) => new Set(keys).size < keys.length

/** The rules that hold at every moment. It looks after each commit, each outside call and each step. */
export class Checker {
  readonly model = new Model()
  readonly database: Sqlite.Database
  /** How many events it has read. */
  events = 0
  readonly #world: World
  readonly #queries: Record<"events" | "count" | "facts" | "claims", Sqlite.Statement>
  readonly #commands = new Map<Process, Command & { committed?: boolean }>()
  readonly #linkedAt = new Map<string, number>()
  readonly #withResources = new Set<string>()
  #holders = new Map<string, number>()

  constructor(world: World) {
    const { kernel, herdr } = world
    this.#world = world
    this.database = new Sqlite(join(world.home, "state/central.db"))
    this.#queries = {
      events: this.database.prepare(`
        SELECT tipo, coordenador, onda_id, projeto || '/' || ref AS us, detalhe FROM evento WHERE id > ? ORDER BY id`),
      count: this.database.prepare("SELECT count(*) FROM evento").pluck(),
      facts: this.database.prepare(storedFacts).pluck(),
      claims: this.database.prepare("SELECT projeto || '/' || ref, processo ->> 'pid' FROM ext_reivindicacao").raw(),
    }
    this.#replay(this.#newEvents())
    kernel.hooks.transaction = (process, committed) => this.#guarded(() => this.#afterTransaction(process, committed))
    kernel.hooks.effect = () => this.#guarded(() => this.#checkWorld())
    kernel.hooks.exit = (process) => this.#guarded(() => this.#afterExit(process))
    world.agents.onTurn = (turn) => this.#guarded(() => checkTurn(world, turn))
    herdr.onWrite = (method, params) => this.#guarded(() => this.#beforeHerdrWrite(method, params))
  }

  /** Holds the process to what the command must write. */
  expect(process: Process, command: Command) {
    this.#commands.set(process, { ...command })
  }

  afterStep() {
    this.#guarded(() => {
      this.#checkTables()
      this.#checkWorld()
    })
  }

  #guarded(check: () => void) {
    try {
      check()
    } catch (error) {
      this.#world.kernel.fail((error as Error).message)
    }
  }

  #newEvents(): Event[] {
    return this.#queries.events.all(this.events).map((row) => ({ ...row, detalhe: JSON.parse(row.detalhe) }))
  }

  #replay(events: Event[]) {
    const { kernel } = this.#world
    for (const event of events) {
      kernel.log(`diary ${event.tipo} ${event.us ?? event.onda_id ?? ""} ${JSON.stringify(event.detalhe)}`)
      kernel.count(event.tipo)
      this.model.apply(event)
      this.events++
      if (event.tipo === "mr.add") this.#linkedAt.set(event.detalhe.url, kernel.uptime)
    }
  }

  #afterTransaction(process: Process, committed: boolean) {
    const events = this.#newEvents()
    const command = this.#commands.get(process)
    if (command) {
      const expected = command.committed ? [] : command.expected(this.model)
      if (!isDeepStrictEqual(committed ? events : undefined, expected)) {
        const [did, should] = [committed ? events : undefined, expected].map(
          (each) => JSON.stringify(each) ?? "a refusal",
        )
        throw new Error(`a command wrote the wrong events: ${process.name} gave ${did} in place of ${should}`)
      }
      command.committed ||= committed
    }
    this.#replay(events)
    this.#checkTables()
    this.#checkClaims(process)
  }

  #afterExit(process: Process) {
    const { exit, name } = process
    for (const link of Object.values(this.#world.links)) link?.forgive(process)
    const command = this.#commands.get(process)
    if (exit?._tag === "Success" && command && !command.committed)
      throw new Error(`an acknowledged write is missing: ${name}`)
    if (exit?._tag !== "Failure" || Cause.isInterruptedOnly(exit.cause)) return
    const { code, message } = Cause.squash(exit.cause) as { code?: string; message: string }
    this.#world.kernel.log(`${name} fails: ${code}: ${message}`)
    if (command?.committed) throw new Error(`a command failed after its write: ${name}: ${message}`)
    // A motor that is stopped before the end of its list says so by dying.
    const died = Cause.isDie(exit.cause) && code !== "motor_falhou"
    if (name === "daemon" || died || code === "uso" || code === "inesperado") {
      throw new Error(`a process crashed: ${name}: ${Cause.pretty(exit.cause)}`)
    }
  }

  #checkTables() {
    if (this.#queries.count.get() !== this.events) throw new Error("the diary lost or gained an event")
    const stored = this.#queries.facts.all() as string[]
    const told = this.model.facts()
    const untold = stored.filter((fact) => !told.includes(fact))
    const missing = told.filter((fact) => !stored.includes(fact))
    if (untold.length + missing.length > 0) {
      throw new Error(`the tables and the diary disagree: the tables say [${untold}] and the diary [${missing}]`)
    }
  }

  #checkClaims(writer: Process) {
    const holders = new Map(this.#queries.claims.all() as [string, number][])
    for (const [story, pid] of this.#holders) {
      if (holders.get(story) !== pid && pid !== writer.pid && this.#world.isAlive(pid)) {
        throw new Error(`a story has two claims: ${writer.name} took ${story} from a live process`)
      }
    }
    this.#holders = holders
  }

  #beforeHerdrWrite(method: string, { pane_id, workspace_id, tokens = {} }) {
    const { kernel, foreignTokens } = this.#world
    if (method === "pane.close" && [coordinatorPane, strangerPane].includes(pane_id)) {
      throw new Error(`something foreign was deleted: the pane ${pane_id}`)
    }
    for (const name of Object.keys(tokens)) {
      const slot = `${pane_id ?? workspace_id} ${name}`
      const since = foreignTokens.get(slot)?.since ?? Number.POSITIVE_INFINITY
      // The sidebar reads and then writes in two calls, so its race is much shorter than the others.
      if (kernel.uptime - since < raceMillis / 10) foreignTokens.delete(slot)
    }
  }

  #checkWorld() {
    const { home, herdr, forge, agents, foreignTokens } = this.#world
    for (const { id, name } of foreignTokens.values()) {
      if (herdr.tokens(id)[name] !== foreignValue)
        throw new Error(`another producer's token was touched: ${id} ${name}`)
    }
    const gone = strangerFiles.find((name) => !existsSync(join(home, name)))
    if (gone) throw new Error(`something foreign was deleted: ${gone}`)
    for (const story of allStories) this.#checkResources(story)
    this.#checkRepository()

    const working = [...agents.working.values()]
    if (hasTwins(working.map(({ story }) => story))) throw new Error("a story has two claims: two agents work on it")
    const homeless = working.find(({ worktree }) => !existsSync(worktree))
    if (homeless) throw new Error(`something unmerged was deleted: the worktree of ${homeless.story}'s agent`)
    // One that was merged into its parent's branch may need another to reach the base.
    const pulls = forge.pulls.filter(
      ({ byMotor, state, target }) => byMotor && (state !== "mesclada" || target === "main"),
    )
    if (hasTwins(pulls.filter(isOpen).map(({ story }) => story)) || hasTwins(pulls.map(({ head }) => head))) {
      throw new Error(`a story has two MRs from the motor: ${pulls.map(({ url, branch }) => `${url} of ${branch}`)}`)
    }
    const notices = herdr.machine.prompts.map(({ text }) => text).filter((text) => text.startsWith("[orq]"))
    if (hasTwins(notices)) throw new Error(`an agent was told twice of one thing: ${notices.at(-1)}`)
  }

  /** A story loses its folder only after a merge, and with no MR of it still open. */
  #checkResources(story: string) {
    const { kernel, forge, hasLanded, resourcesFile } = this.#world
    if (existsSync(resourcesFile(story))) return void this.#withResources.add(story)
    if (!this.#withResources.delete(story)) return
    kernel.count("stories cleaned")
    const open = this.model
      .linksOf(story)
      .some(({ url }) => isOpen(forge.at(url)) && kernel.uptime - (this.#linkedAt.get(url) ?? 0) > raceMillis)
    if (!hasLanded(story) || open) throw new Error(`something unmerged was deleted: the folder of ${story}`)
  }

  #checkRepository() {
    const { repository, forge, hasLanded } = this.#world
    if (!repository) return
    const lost = repository.pieces.find((piece) => !piece.merged && !repository.holds(piece))
    if (lost) throw new Error(`work was lost: ${lost.file} of ${lost.story}, on ${lost.branch}`)
    const evicted = repository.pieces.find(
      ({ story, worktree }) => worktree && !existsSync(worktree) && !hasLanded(story),
    )
    if (evicted) throw new Error(`something unmerged was deleted: the worktree of ${evicted.story}`)
    const needed = forge.pulls
      .filter(isOpen)
      .flatMap(({ byMotor, branch, target }) => (byMotor ? [branch, target] : []))
    const missing = needed.find((branch) => !repository.tip("remote", branch))
    if (missing) throw new Error(`something unmerged was deleted: the remote branch ${missing}, which an open MR needs`)
    for (const side of ["local", "remote"] as const) {
      const gone = ["main", strangerBranch].find((branch) => !repository.tip(side, branch))
      if (gone) throw new Error(`something foreign was deleted: the ${side} branch ${gone}`)
    }
    const unpushed = repository.pieces.find(
      ({ merged, onRemote, branch }) => onRemote && !merged && !repository.tip("remote", branch),
    )
    if (unpushed) throw new Error(`something unmerged was deleted: the remote branch ${unpushed.branch}`)
  }
}
