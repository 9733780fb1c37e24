import * as Schema from "effect/Schema"
import { StoredCondition } from "./attention/condition.ts"
import { Notice } from "./attention/notice.ts"
import { MotorView } from "./motor/state.ts"
import { Question } from "./questions/question.ts"
import { key } from "./schema.ts"
import { PaneView, SourceHealth, SuspendedSource } from "./sources/observation.ts"
import { Timestamp } from "./time.ts"
import { coordinatorFields } from "./waves/coordinator.ts"
import type { Story } from "./waves/story.ts"
import { isOpen, Wave } from "./waves/wave.ts"

export const CoordinatorView = Schema.Struct({
  ...coordinatorFields,
  pane: key("herdr", Schema.NullOr(PaneView)),
  waves: key("ondas", Schema.Array(Wave)),
}).annotations({ identifier: "Coordenador" })
export type CoordinatorView = typeof CoordinatorView.Type

/** Everything that orq knows, at one instant. Keys may be added; none is removed or changes its type. */
export const Snapshot = Schema.Struct({
  version: key("versao", Schema.Literal(1)),
  generatedAt: key("gerado_em", Timestamp),
  coordinators: key("coordenadores", Schema.Array(CoordinatorView)),
  projects: key(
    "projetos",
    Schema.Array(Schema.Struct({ project: key("projeto", Schema.String), tone: key("indice", Schema.Int) })),
  ),
  openQuestions: key("pendencias_abertas", Schema.Array(Question)),
  sources: key("fontes", Schema.Struct({ herdr: SourceHealth, mr: SourceHealth, taiga: SourceHealth })),
  conditions: key("condicoes", Schema.Array(StoredCondition)),
  notices: key("avisos", Schema.Array(Notice)),
  suspensions: key("suspensoes", Schema.Array(SuspendedSource)),
  motor: MotorView,
})
export type Snapshot = typeof Snapshot.Type

export const openWaves = ({ coordinators }: Snapshot): ReadonlyArray<Wave> =>
  coordinators.flatMap(({ waves }) => waves).filter(isOpen)

/** Cancelled ones included. */
export const openStories = (snapshot: Snapshot): ReadonlyArray<Story> =>
  openWaves(snapshot).flatMap(({ stories }) => stories)
