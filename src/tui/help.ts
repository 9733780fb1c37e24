import { MergeState } from "../domain/deliveries/merge-request.ts"
import { bandLine } from "./band.ts"
import { agentMarks, deliveryLegend, explained, motorMarks, stateStyles } from "./marks.ts"
import type { Row } from "./model.ts"
import { inColumns, section } from "./page.ts"
import { type Line, muted, sized, span } from "./text.ts"

const keys = [
  ["↑ ↓ j k", "escolhe"],
  ["PgUp PgDn", "muda de página"],
  ["g G", "vai ao início, ao fim"],
  ["Enter", "foca o pane"],
  ["d →", "mostra os detalhes"],
  ["a", "responde a pendência"],
  ["D", "despacha a US"],
  ["A", "aprova a MR"],
  ["R", "pede outra rodada"],
  ["x", "cancela ou retoma a US"],
  ["m", "escreve ao coordenador"],
  ["/", "filtra"],
  ["z", "recolhe Wait e Done"],
  ["r", "relê o banco"],
  ["Esc ←", "volta"],
  ["q", "sai"],
  ["clique", "foca o pane"],
  ["Ctrl+clique", "abre o link"],
  ["roda", "rola"],
] as const

export const helpRows = (width: number): ReadonlyArray<Row> => {
  const part = (title: string, entries: ReadonlyArray<Line>): ReadonlyArray<Row> =>
    section(title, width, inColumns(entries, width - 3))
  return [
    bandLine("blue", width, [span("Ajuda", { bold: true, colour: "blue" })]),
    ...part(
      "Teclas",
      keys.map(([key, action]) => [...sized([span(key, { colour: "blue" })], 12), span(action)]),
    ),
    ...part("Agente no pane da US", Object.values(agentMarks).map(explained)),
    ...part("Motor", [
      ...Object.values(motorMarks).map(explained),
      [span("↳"), muted(" última ação do agente")],
      [span("?"), muted(" custo desconhecido")],
      [span("≥"), muted(" parte do custo é desconhecida")],
    ]),
    ...part("Estado da MR", [
      ...MergeState.literals.map((state) => [span(state, stateStyles[state])]),
      [span("[IaC]", { colour: "orange" }), muted(" infra")],
      [span("[spec]", { colour: "purple" }), muted(" da spec")],
    ]),
    ...part("Marcas da MR", deliveryLegend.map(explained)),
  ]
}
