import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { Herdr } from "../../../adapters/herdr/herdr.ts"
import { key, NullableString } from "../../../domain/schema.ts"
import { tellStory } from "../../../operations/tell-story.ts"
import { Database } from "../../../store/db/database.ts"
import { command } from "../../kit/command.ts"
import { toned } from "../../kit/doc.ts"
import { argument } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { warnIfNobodyDelivers } from "./undelivered.ts"

const TellOutput = Schema.Struct({
  story: key("us", Schema.String),
  id: Schema.Int,
  delivered: key("entregue", Schema.Boolean),
  /** Why it waits, if it does. */
  reason: key("motivo", NullableString),
  message: key("mensagem", NullableString),
})

export const tell = command({
  summary: "Diz algo ao agente que está com uma US.",
  details: "Chega como um aviso: só com o agente parado, e nunca sobre o que alguém digita. Até lá, fica na fila.",
  example: 'orq us dizer loja/215 "cubra também o frete grátis"',
  input: {
    ref: argument("ref", Value.storyRef, "a US"),
    text: argument("texto", Value.nonBlankText, "a instrução; até 64 KiB"),
  },
  services: Layer.merge(Database.Default, Herdr.Default),
  run: ({ ref, text }, output) =>
    Effect.gen(function* () {
      const { instruction, condition } = yield* tellStory(ref, text)
      const { reason = null, message = null } = condition ?? {}
      yield* output.print(TellOutput, { ...instruction, delivered: !condition, reason, message }, ({ story, id }) => [
        [toned("bold", story), `: instrução ${id} `, condition ? ["na fila; ", message] : "entregue"],
      ])
      if (condition) yield* warnIfNobodyDelivers(output)
    }),
})
