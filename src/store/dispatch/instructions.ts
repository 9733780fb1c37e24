import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { AgentPurpose } from "../../domain/dispatch/assignment.ts"
import { Instruction } from "../../domain/dispatch/instruction.ts"
import type { Story } from "../../domain/waves/story.ts"
import { execute, fragment, listOf, now, type Query, select, selectOne } from "../db/query.ts"
import { record } from "../waves/journal.ts"

const columns = fragment`ext_instrucao.id, projeto || '/' || ref AS us, funcao, texto, dada_em, entregue_em`

/** Those given in the story's present wave, oldest first. */
export const instructionsOf = ({ waveId, project, ref }: Story): Query<ReadonlyArray<Instruction>> =>
  select(Instruction)`
    SELECT ${columns} FROM ext_instrucao WHERE onda_id = ${waveId} AND projeto = ${project} AND ref = ${ref} ORDER BY id`

export const addInstruction = (story: Story, purpose: AgentPurpose, text: string): Query<Instruction> =>
  Effect.gen(function* () {
    const instruction = yield* selectOne(Instruction)`
      INSERT INTO ext_instrucao (onda_id, projeto, ref, funcao, texto, dada_em)
      VALUES (${story.waveId}, ${story.project}, ${story.ref}, ${purpose}, ${text}, ${yield* now})
      RETURNING ${columns}`
    yield* record("us.dizer", story, { id: instruction.id, funcao: purpose, texto: text })
    return instruction
  })

export const markDelivered = (instructions: ReadonlyArray<Pick<Instruction, "id">>): Query<void> =>
  Effect.flatMap(
    now,
    (at) => execute`
      UPDATE ext_instrucao SET entregue_em = coalesce(entregue_em, ${at})
      WHERE id IN ${listOf(instructions.map(({ id }) => id))}`,
  )

const Due = Schema.Struct({ ...Instruction.fields, paneId: Schema.String })

/** The undelivered ones whose agent has the story now, with that agent's pane, oldest first. */
export const dueInstructions: Query<ReadonlyArray<typeof Due.Type>> = select(Due)`
  SELECT ${columns}, pane_id AS paneId
  FROM ext_instrucao JOIN us USING (onda_id, projeto, ref) JOIN onda ON onda.id = onda_id
  WHERE entregue_em IS NULL AND encerrada_em IS NULL AND pane_id <> '' AND (funcao = 'revisao') = (papel IS 'revisao')
  ORDER BY ext_instrucao.id`
