import * as Schema from "effect/Schema"
import { key } from "../schema.ts"
import { NullableTimestamp, Timestamp } from "../time.ts"
import { AgentPurpose } from "./assignment.ts"

/** Something that a coordinator or a person told one of a story's agents. */
export const Instruction = Schema.Struct({
  id: Schema.Int,
  story: key("us", Schema.String),
  purpose: key("funcao", AgentPurpose),
  text: key("texto", Schema.String),
  givenAt: key("dada_em", Timestamp),
  /** When the agent took it, as a prompt or in its brief. */
  deliveredAt: key("entregue_em", NullableTimestamp),
}).annotations({ identifier: "Instrucao" })
export type Instruction = typeof Instruction.Type

export const maxInstructionBytes = 64 * 1024

/** One short line with no character that a shell or an agent's client would act on. */
const plainWords = /^(?:[\p{L}\p{M}\p{N} .,:?_-]|(?<=[\p{L}\p{N}])\/){1,300}$/u

/** What is typed at the agent. Any other text than plain words stays in the database, and the line says where. */
export const instructionLine = ({ id, story, text }: Pick<Instruction, "id" | "story" | "text">): string =>
  `[orq] Instrução ${id} para ${story}${plainWords.test(text) ? `: ${text}` : `. Leia-a com: orq us ver ${story}`}`
