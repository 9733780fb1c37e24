import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import type { OrqError } from "../../../domain/errors.ts"
import { parseMoment } from "../../../domain/parsing/time-argument.ts"
import { safeJson } from "../../../domain/text.ts"
import { localTime, timestamp } from "../../../domain/time.ts"
import { type EventDetail, JournalEvent } from "../../../domain/waves/journal.ts"
import { Changes } from "../../../store/db/changes.ts"
import { Database, read } from "../../../store/db/database.ts"
import { writesByOthers } from "../../../store/db/follow.ts"
import { type JournalFilter, readJournal } from "../../../store/waves/journal.ts"
import { resolveRef } from "../../../store/waves/stories.ts"
import { command } from "../../kit/command.ts"
import { type Doc, type Inline, listing, separated, toned } from "../../kit/doc.ts"
import type { Output } from "../../kit/output.ts"
import { flag, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const detailView = (detail: EventDetail): Inline =>
  separated(
    " ",
    Object.entries(detail).map(
      ([name, value]) =>
        value !== null && [toned("dim", name, "="), typeof value === "string" ? value : JSON.stringify(value)],
    ),
  )

const cells = ({ at, coordinator, waveId, story, type, detail }: JournalEvent): ReadonlyArray<Inline> => [
  localTime(at),
  coordinator,
  waveId,
  story,
  toned("cyan", type),
  detailView(detail),
]

const view = (events: ReadonlyArray<JournalEvent>): Doc =>
  listing(["quando", "coordenador", "onda", "US", "evento", "detalhe"], events.map(cells), "nenhum evento")

/** One line for each event, since columns cannot be aligned with rows that are yet to come. */
const printLines = ({ mode, printRaw, printText }: Output, events: ReadonlyArray<JournalEvent>): Effect.Effect<void> =>
  mode === "json"
    ? printRaw(events.map((event) => `${safeJson(Schema.encodeSync(JournalEvent)(event))}\n`).join(""))
    : printText(events.map((event) => separated("  ", cells(event))))

const follow = (filter: JournalFilter, output: Output): Effect.Effect<void, OrqError, Database> => {
  let next = filter
  return Stream.runForEach(writesByOthers, () =>
    Effect.flatMap(read(readJournal(next)), (events) => {
      next = { ...filter, limit: 0, afterId: events.at(-1)?.id ?? next.afterId }
      return events.length > 0 ? printLines(output, events) : Effect.void
    }),
  ).pipe(Effect.provide(Changes.DefaultWithoutDependencies))
}

const defaultLimit = 50

export const journal = command({
  summary: "Mostra os eventos gravados, do mais antigo ao mais novo.",
  details: "Aqui, --coord filtra por quem assinou o evento. Com --seguir, o JSON sai um evento por linha.",
  example: "orq diario --us TG-215 --desde 2h --seguir",
  runsUntilSignal: true,
  input: {
    ref: flag("us", Value.orNone(Value.storyRef), "só os desta US"),
    waveId: flag("onda", Value.positive, "só os desta onda"),
    limit: flag(
      "limite",
      Value.integer,
      `quantos dos mais novos; 0 mostra todos (padrão: ${defaultLimit}; com --desde, 0)`,
    ),
    moment: flag("desde", { placeholder: "<quando>", parse: parseMoment }, "como 90m, 2d, 09:30 ou 2026-03-01T09:30"),
    follows: toggle("seguir", "continua mostrando os novos, até Ctrl-C"),
  },
  services: Database.Default,
  run: ({ ref, waveId, limit, moment, follows }, invocation) =>
    Effect.gen(function* () {
      const filter = {
        waveId,
        story: ref && (yield* read(resolveRef(ref))),
        signer: invocation.coordinatorFlag,
        since: moment && timestamp(moment(yield* Clock.currentTimeMillis)),
        limit: limit ?? (moment ? 0 : defaultLimit),
      }
      if (follows) return yield* follow(filter, invocation)
      yield* invocation.print(Schema.Array(JournalEvent), yield* read(readJournal(filter)), view)
    }),
})
