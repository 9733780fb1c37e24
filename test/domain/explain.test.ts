import { expect, test } from "vitest"
import { storyExplainer } from "../../src/domain/attention/explain.ts"
import { motorConditions } from "../../src/domain/motor/state.ts"
import { branchDelivery, storyWith } from "../motor/facts.ts"

const since = "2026-01-01T00:00:00Z"
const idleMotor = { state: "parado", run: null, lastOutage: null, stories: [] }
const deadMotor = { ...idleMotor, state: "interrompido", run: { mode: "A", list: ["loja/1"], startedAt: since } }
const held = { controller: motorConditions, key: "loja/1", reason: "orcamento_do_dia", message: "", since }

test.each([
  ["free to start", {}, {}, ["liberada"]],
  ["held by the motor", {}, { conditions: [held] }, ["orcamento_do_dia"]],
  ["in the list of a motor that died", {}, { motor: deadMotor }, ["motor_interrompido"]],
  ["started with no pane", { status: "exec" }, {}, ["em_andamento"]],
  ["in a pane that was never seen", { status: "exec", paneId: "w1:p1" }, {}, ["pane_sem_estado"]],
  ["in review, with its delivery closed", { status: "rev", branches: [branchDelivery("fechada")] }, {}, ["mr_fechada"]],
  ["done", { status: "done" }, {}, []],
])("the reasons of a story that is %s", (_, changes, facts, expected) => {
  const story = storyWith({ statusSince: since, ...changes })
  const wave = { id: 1, order: "livre", limit: "mr", maxParallel: null, closedAt: null, stories: [story] }
  const calm = { wave, elsewhere: [], conditions: [], suspensions: [], cancellations: new Map(), motor: idleMotor }
  const { reasons } = storyExplainer({ ...calm, ...facts })(story)
  expect(reasons.map(({ reason }) => reason)).toEqual(expected)
})
