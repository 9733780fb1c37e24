import * as Schema from "effect/Schema"
import type { AgentPurpose } from "../../domain/dispatch/assignment.ts"
import type { OpenedPane } from "../../domain/dispatch/tab.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { execute, type Query, select } from "../db/query.ts"

const Row = Schema.Struct({ paneId: Schema.String, terminalId: Schema.String })

export const openedPanes = ({ project, ref }: StoryRef, purpose: AgentPurpose): Query<ReadonlyArray<OpenedPane>> =>
  select(Row)`
    SELECT pane_id AS paneId, terminal_id AS terminalId FROM ext_aba
    WHERE projeto = ${project} AND ref = ${ref} AND funcao = ${purpose}`

export const recordOpenedPane = (
  { project, ref }: StoryRef,
  purpose: AgentPurpose,
  { paneId, terminalId }: OpenedPane,
): Query<void> =>
  execute`
    INSERT OR REPLACE INTO ext_aba (projeto, ref, funcao, pane_id, terminal_id)
    VALUES (${project}, ${ref}, ${purpose}, ${paneId}, ${terminalId})`
