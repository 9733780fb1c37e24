import { describe, expect, test } from "vitest"
import { historyOf } from "./history.ts"
import { checkSeed, simulate } from "./simulate.ts"

/** Each seed was chosen for what its history reaches. A rule can only break in a history that gets that far. */
const chosen: Array<[what: string, seed: number, reach: string[]]> = [
  ["a coordinator's stories, answers and cleanups", 3, ["aviso.entregar", "stories cleaned", "limpar.onda", "kills"]],
  ["two coordinators who dispatch one story", 9774, ["us.despachar", "waits for agente_parado"]],
  ["a merge that is seen after the clock went back", 10413, ["stories cleaned"]],
  [
    "an MR that is merged before the motor, killed while creating it, comes back",
    12618,
    ["MRs created", "kills at the end of forge create", "motor.entrega", "stories cleaned", "limpar.onda"],
  ],
  [
    "a night of parallel and stacked stories, failed checks and a secret in a summary",
    60,
    [
      ...["turns in parallel", "MRs stacked", "MRs retargeted", "turns for verificar", "turns for ci"],
      ...["talkative agents", "night stories merged", "stories cleaned", "kills"],
    ],
  ],
  [
    "a night of reviews and a conflict that runs out of money",
    92,
    [
      ...["pushes by reviewers", "turns for revisao", "turns with evidence", "replies", "turns for conflito"],
      ...["waits for orcamento_do_dia", "refusals"],
    ],
  ],
  [
    "a night of questions, a hook and a secret in a file",
    148,
    ["question files told", "waits for aguarda_resposta", "turns for hook", "leaky agents"],
  ],
  ["a night with a reviewing agent", 248, ["turns for revisor"]],
]

describe("the simulation", () => {
  test.each(chosen)(
    "breaks no rule with %s",
    async (_, seed, reach) => {
      expect(Object.keys(await checkSeed(seed))).toEqual(expect.arrayContaining(reach))
    },
    600_000,
  )

  test("plays a seed the same way every time", async () => {
    const history = historyOf(12618)

    expect(await simulate(history)).toEqual(await simulate(history))
  })
})
