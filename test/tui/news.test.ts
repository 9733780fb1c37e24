import { it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/TestClock"
import { expect } from "vitest"
import { watchFacts } from "../../src/cli/commands/central/facts.ts"
import { Database } from "../../src/store/db/database.ts"
import { servicesFor } from "../support/in-process.ts"
import { withWave } from "../support/orq.ts"

it.effect("the screen is loaded again for any write but a pass of the daemon that found nothing new", () =>
  Effect.gen(function* () {
    const orq = yield* Effect.promise(() => withWave("1"))
    let second = 10
    const beat = (panes = {}) =>
      orq.sql(
        "INSERT OR REPLACE INTO cache (fonte, chave, valor, consultado_em) VALUES ('herdr', '', ?, ?)",
        JSON.stringify({ panes }),
        `2026-01-01T00:00:${second++}Z`,
      )
    const observe = (title: string) => {
      const at = `2026-01-01T00:00:${second++}Z`
      orq.sql(
        "INSERT OR REPLACE INTO cache (fonte, chave, valor, consultado_em) VALUES ('taiga', 'loja/1', ?, ?)",
        JSON.stringify({ title }),
        at,
      )
      orq.sql("INSERT OR REPLACE INTO ext_fonte (fonte, consultado_em, valor_em) VALUES ('taiga', ?, ?)", at, at)
    }
    yield* Effect.gen(function* () {
      const look = watchFacts(yield* Database)
      const haveChanged = Effect.map(look, (wakeup) => wakeup?._tag === "Stale")
      const after = (write: () => unknown) =>
        Effect.zipRight(
          Effect.promise(async () => write()),
          haveChanged,
        )

      expect(yield* after(beat)).toBe(true)
      expect([yield* haveChanged, yield* after(beat)]).toEqual([false, false])
      expect(yield* after(() => orq.sql("UPDATE us SET rodada = 2"))).toBe(true)
      expect(yield* after(() => orq.json("us status 1 exec").then(() => beat()))).toBe(true)
      expect(yield* after(() => beat({ "w1:p1": { status: "blocked" } }))).toBe(true)
      expect(yield* after(() => observe("Frete"))).toBe(true)
      expect(yield* after(() => observe("Frete"))).toBe(false)
      expect(yield* after(() => observe("Frete grátis"))).toBe(true)

      yield* TestClock.adjust("30 seconds")
      const answeredAt = { herdr: null, taiga: `2026-01-01T00:00:${second - 1}Z` }
      expect([yield* look, yield* look]).toMatchObject([{ _tag: "Aged", answeredAt }, undefined])
      yield* TestClock.adjust("90 seconds")
      expect([yield* haveChanged, yield* haveChanged]).toEqual([true, false])
    }).pipe(Effect.provide(servicesFor(orq.env)))
  }),
)
