import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type EventDetail, JournalEvent } from "../../../domain/journal.ts"
import { Database, read } from "../../../store/db/database.ts"
import { readJournal } from "../../../store/journal.ts"
import { resolveRef } from "../../../store/stories.ts"
import { command } from "../../kit/command.ts"
import { type Doc, type Inline, listing, separated, toned } from "../../kit/doc.ts"
import { flag, flagOr } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const detailView = (detail: EventDetail): Inline =>
  separated(
    " ",
    Object.entries(detail).map(
      ([name, value]) =>
        value !== null && [toned("dim", name, "="), typeof value === "string" ? value : JSON.stringify(value)],
    ),
  )

const view = (events: ReadonlyArray<JournalEvent>): Doc =>
  listing(
    ["quando", "coordenador", "onda", "US", "evento", "detalhe"],
    events.map(({ at, coordinator, waveId, story, type, detail }) => [
      at,
      coordinator,
      waveId,
      story,
      toned("cyan", type),
      detailView(detail),
    ]),
    "nenhum evento",
  )

export const journal = command({
  summary: "Mostra os eventos gravados, do mais antigo ao mais novo.",
  details: "Aqui, --coord filtra por quem assinou o evento.",
  example: "orq diario --us TG-215 --limite 20",
  input: {
    ref: flag("us", Value.orNone(Value.storyRef), "só os desta US"),
    waveId: flag("onda", Value.positive, "só os desta onda"),
    limit: flagOr("limite", Value.integer, "50", "quantos dos mais novos; 0 mostra todos"),
  },
  services: Database.Default,
  run: ({ ref, ...filter }, { print, coordinatorFlag }) =>
    Effect.gen(function* () {
      const story = ref && (yield* resolveRef(ref))
      return yield* readJournal({ ...filter, story, signer: coordinatorFlag })
    }).pipe(
      read,
      Effect.flatMap((events) => print(Schema.Array(JournalEvent), events, view)),
    ),
})
