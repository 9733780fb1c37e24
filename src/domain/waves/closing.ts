import * as Schema from "effect/Schema"
import { type Delivery, isFinished, linkedTo } from "../deliveries/delivery.ts"
import { questionKey } from "../questions/question.ts"
import { key, NullableString, Strings } from "../schema.ts"
import { openQuestions, type Story } from "./story.ts"
import { activeStories, isOpen, type Wave } from "./wave.ts"

export const Closing = Schema.Struct({
  ready: key("pronta", Schema.Boolean),
  command: key("comando", NullableString),
  missing: key("faltam", Strings),
  step: key("passo", Schema.String),
})
export type Closing = typeof Closing.Type

const describe = ({ kind, id, state }: Delivery): string =>
  state === null
    ? `${kind} ${id} sem estado (falta conferir: rode \`orq atualizar\` ou o daemon)`
    : `${kind} ${id} ${state} (falta merge ou fechamento)`

/** Callers cut each line at its first colon to get the id. */
const missingFrom = (story: Story, { limit }: Wave): ReadonlyArray<string> => [
  ...(limit === "plano" ? [] : linkedTo(story))
    .filter((delivery) => !isFinished(delivery))
    .map((delivery) => `${story.key}: ${describe(delivery)}`),
  ...openQuestions(story).map((question) => `${questionKey(question)}: pendência aberta (${question.kind})`),
]

/** What stands between an open wave and its end; null until all its stories are done. */
export const closingOf = (wave: Wave): Closing | null => {
  const stories = activeStories(wave)
  if (!isOpen(wave) || stories.some(({ status }) => status !== "done")) return null

  const missing = stories.flatMap((story) => missingFrom(story, wave))
  if (missing.length > 0)
    return { ready: false, command: null, missing, step: "falta concluir antes de encerrar a onda" }

  const command = `orq onda encerrar ${wave.id}`
  const afterwards = wave.limit === "plano" ? "; depois, crie a onda de implementação com as mesmas US" : ""
  return { ready: true, command, missing, step: `encerre a onda: ${command}${afterwards}` }
}

export const isReadyToClose = (wave: Wave): boolean => closingOf(wave)?.ready === true
