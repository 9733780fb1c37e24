import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Herdr } from "../adapters/herdr/herdr.ts"
import type { OrqError } from "../domain/errors.ts"
import type { PaneNaming, WantedName } from "../domain/herdr/pane-name.ts"
import { isSharedName } from "../domain/waves/wave.ts"
import { type Controller, settled, skipped, waiting } from "../reconcile/controller.ts"
import { Changes } from "../store/db/changes.ts"
import { Database, read, write } from "../store/db/database.ts"
import { recordNaming, wantedNames, wasRefusedAlike } from "../store/herdr/pane-names.ts"
import { readHerdrCache } from "../store/herdr/session-cache.ts"
import type { Pace } from "./pace.ts"

interface Parts {
  readonly label: boolean
  readonly agent: boolean
}

/** One refusal does not stop the other call. Herdr's pattern for an agent's name is that of a shared wave name. */
const rename = (herdr: Herdr, wanted: WantedName, parts: Parts): Effect.Effect<PaneNaming> =>
  Effect.gen(function* () {
    const { paneId, name } = wanted
    const fitsAgent = isSharedName(name)
    const label = parts.label ? yield* Effect.either(herdr.renamePane(paneId, name)) : undefined
    const agent = parts.agent && fitsAgent ? yield* Effect.either(herdr.renameAgent(paneId, name)) : undefined
    const refusals = [label, agent].flatMap((result) => (result && Either.isLeft(result) ? [result.left] : []))
    const errors = refusals.filter(({ reason }) => reason !== "agent_not_found")
    return {
      ...wanted,
      labelRenamed: label?._tag === "Right",
      agentRenamed: agent?._tag === "Right",
      notes: [
        ...(errors.length < refusals.length ? [`agent_not_found: não há agente em ${paneId}`] : []),
        ...(fitsAgent ? [] : ["o Herdr não aceita este nome num agente"]),
      ],
      errors: errors.map(({ message }) => message),
    }
  })

/** For a command that has just changed the coordinator's waves; null if there is no name to give. */
export const namePaneOf = (coordinator: string): Effect.Effect<PaneNaming | null, OrqError, Database | Herdr> =>
  Effect.gen(function* () {
    const wanted = (yield* read(wantedNames)).get(coordinator)
    if (wanted === undefined) return null
    const naming = yield* rename(yield* Herdr, wanted, { label: true, agent: true })
    yield* write(recordNaming(naming))
    return naming
  })

/** Per coordinator: its pane and its agent carry the name of its newest open wave. */
export const paneNames = (pace: Pace): Effect.Effect<Controller, never, Database | Changes | Herdr> =>
  Effect.gen(function* () {
    const database = yield* Database
    const herdr = yield* Herdr

    const reconcile: Controller["reconcile"] = (coordinator) =>
      Effect.gen(function* () {
        const [names, cached] = yield* database.read(Effect.all([wantedNames, readHerdrCache]))
        const wanted = names.get(coordinator)
        if (wanted === undefined || cached?.error) return skipped
        const differing = (
          pane: Partial<Record<"label" | "agent" | "name", string | undefined>> | undefined,
        ): Parts => ({
          label: pane !== undefined && pane.label !== wanted.name,
          agent: pane?.agent !== undefined && pane.name !== wanted.name && isSharedName(wanted.name),
        })
        const isDue = ({ label, agent }: Parts): boolean => label || agent
        if (!isDue(differing(cached?.value?.panes[wanted.paneId]))) return settled
        // The cache may predate our own last rename.
        const parts = differing((yield* herdr.session).panes.get(wanted.paneId))
        if (!isDue(parts)) return settled

        yield* database.ensureWritable
        const naming = yield* rename(herdr, wanted, parts)
        const isNews = naming.labelRenamed || naming.agentRenamed || !(yield* database.read(wasRefusedAlike(naming)))
        if (isNews) yield* database.writeQuietly(recordNaming(naming))
        const [message] = naming.errors
        return message ? waiting({ reason: "nome_recusado", message, after: pace.tick }) : settled
      })

    return {
      name: "pane_nome",
      every: pace.tick,
      wakeups: (yield* Changes).any,
      targets: Effect.map(database.read(wantedNames), (names) =>
        Array.from(names, ([key, { paneId, name }]) => ({ key, generation: `${paneId} ${name}` })),
      ),
      reconcile,
    }
  })
