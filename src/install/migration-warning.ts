import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Herdr } from "../adapters/herdr/herdr.ts"
import type { TrackState } from "../domain/db/migration.ts"
import { accessOf, nameOf } from "../domain/plugin/upgrade.ts"
import type { TrackName } from "../store/db/migration-tracks.ts"
import { Settings } from "../system/settings.ts"
import { knownCopies } from "./copies.ts"
import { registeredPlugin } from "./herdr-plugin.ts"

/** Others wait on the init lock meanwhile, for 15 s at most. */
const patience = Duration.seconds(12)

const losses = { read: "passa a só ler o banco", none: "deixa de abrir o banco" }

/** What to tell the person about other installed copies, before the database moves to `next`. */
export const migrationWarnings = (track: TrackName, next: TrackState): Effect.Effect<ReadonlyArray<string>> =>
  registeredPlugin.pipe(
    Effect.orElseSucceed(() => undefined),
    Effect.flatMap(knownCopies),
    Effect.map((copies) =>
      copies.flatMap((copy) => {
        const access = accessOf(copy, { [track]: next })
        if (access === undefined || access === "write") return []
        const migration = `a migration ${next.version}${track === "ext" ? " das tabelas ext" : ""}`
        return [`com ${migration}, o orq ${copy.version} de ${nameOf(copy)} ${losses[access]}; rode \`orq upgrade\``]
      }),
    ),
    Effect.timeout(patience),
    Effect.orElseSucceed(() => ["não houve tempo de conferir se os outros orq instalados abrem o banco migrado"]),
    Effect.provide(Layer.merge(Herdr.Default, Settings.Default)),
  )
