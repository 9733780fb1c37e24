import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { PaneNaming } from "../../../domain/herdr/pane-name.ts"
import { key } from "../../../domain/schema.ts"
import { Wave } from "../../../domain/waves/wave.ts"
import type { Database } from "../../../store/db/database.ts"
import { Settings } from "../../../system/settings.ts"
import { toned } from "../../kit/doc.ts"
import type { Output } from "../../kit/output.ts"
import { waveView } from "./views.ts"

const EditedWave = Schema.Struct({ ...Wave.fields, naming: key("pane_nome", Schema.NullOr(PaneNaming)) })

/** The wave is already written, so nothing that goes wrong here fails the command. */
const nameOwnersPane = ({ coordinator }: Wave): Effect.Effect<PaneNaming | null, never, Database | Settings> =>
  Effect.gen(function* () {
    if (!(yield* Settings).isOn("ORQ_NOMEAR_PANE", false)) return null
    const { namePaneOf } = yield* Effect.promise(() => import("../../../controllers/pane-names.ts"))
    const { Herdr } = yield* Effect.promise(() => import("../../../adapters/herdr/herdr.ts"))
    return yield* Effect.provide(namePaneOf(coordinator), Herdr.Default)
  }).pipe(Effect.orElseSucceed(() => null))

/** Ends a command that created, extended or closed a wave. */
export const printEdited = ({ print }: Output, wave: Wave): Effect.Effect<void, never, Database | Settings> =>
  Effect.flatMap(nameOwnersPane(wave), (naming) =>
    print(EditedWave, { ...wave, naming }, () => [
      ...waveView(wave),
      naming?.labelRenamed && toned("dim", `o pane ${naming.paneId} agora se chama `, naming.name),
      ...(naming?.errors ?? []).map((error) => [toned("yellow", "o Herdr não renomeou"), ": ", error]),
    ]),
  )
