import { describe, expect, test } from "vitest"
import { decide } from "../../src/domain/motor/decide.ts"
import { describeChange, nextTurn, roundsSpent } from "../../src/domain/motor/turn.ts"
import { branchDelivery, causeWith, dayUse, factsWith, projectWith, storyWith, turnWith, workWith } from "./facts.ts"

const answer = (facts: object) => {
  const decision = decide(factsWith(facts))
  return [decision.action, decision.condition?.reason ?? decision.turn?.kind].filter(Boolean).join(" ")
}

const ready = { opened: true, prepared: true, start: "B", syncedWith: "", tree: "T" }
const pushed = { ...ready, verifiedTree: "T", head: "H", pushedHead: "H" }
const proposed = { ...pushed, proposed: { head: "H", target: null, draft: false } }

/** Claimed, with one finished turn. */
const claimed = (work: object, more: object = {}) => ({
  story: storyWith({ status: "exec" }),
  claimed: true,
  hasClaim: true,
  work: workWith(work),
  turns: [turnWith("inicial")],
  ...more,
})

const delivered = (more: object = {}, work: object = {}, state = "pronta") => ({
  story: storyWith({ status: "done", branches: [branchDelivery(state)] }),
  work: workWith({ ...proposed, announcedHead: "H", ...work }),
  turns: [turnWith("inicial", { closed: true })],
  ...more,
})

const asked = (attempts: object, more: object = {}) => ({
  story: storyWith({
    questions: [{ id: "TG-1#P1", story: "loja/1", key: "loja/1#P1", number: 1, open: true, options: [] }],
  }),
  work: workWith(ready),
  attempts: { failures: 1, question: 1, needsAnswer: false, answered: false, ...attempts },
  ...more,
})

const parent = (state: string, head = "P1") => ({
  key: "loja/0",
  state,
  hasOpenChild: false,
  delivery: { id: "orq/loja-0", head },
})
const stacked = { parents: { "loja/0": "P1" }, syncedWith: "loja/0@P1" }
const verifying = projectWith({ verificar: ["test"] })
const reviewed = projectWith({ revisor: { tipo: "comando", argv: ["review"] } })
const paused = { reason: "em_pausa", message: "" }
const withSetup = { project: projectWith({ preparar: ["install"] }) }
const spent = { project: projectWith({ orcamento: { us: 1 } }), turns: [turnWith("inicial", { costUsd: 1 })] }
const spentToday = { project: projectWith({ orcamento: { dia: 5 } }), dayUse: dayUse(5) }
const reservedToday = { ...spentToday, dayUse: dayUse(2, 1, [3]) }

describe("decide", () => {
  test.each([
    ["cancelled", { story: storyWith({ cancelled: true }) }, "wait cancelada"],
    [
      "cancelled under the motor",
      claimed(ready, { story: storyWith({ status: "exec", cancelled: true }) }),
      "release cancelada",
    ],
    ["taken over", claimed({ ...ready, takenOver: true }), "release assumida"],
    ["taken over, and sent back to wait", { work: workWith({ ...ready, takenOver: true }) }, "claim"],
    [
      "given a pane by a person",
      claimed(ready, { story: storyWith({ status: "exec", paneId: "w1:p1" }) }),
      "release com_outro",
    ],
    ["a person's", { story: storyWith({ status: "exec" }) }, "wait com_outro"],
    ["left by a dead motor", { ...claimed(ready), claimed: false }, "claim"],
    ["merged", delivered({}, {}, "mesclada"), "wait concluida"],
    ["merged during a later round", delivered({ claimed: true, hasClaim: true }, {}, "mesclada"), "release concluida"],
    ["in a closed wave", { wave: { closedAt: "2026-01-01T00:00:00Z" } }, "wait onda_encerrada"],
    ["of an unknown project", { project: undefined }, "wait projeto_nao_configurado"],
    ["answered", asked({ answered: true }), "hearAnswer"],
    ["on a parent that was closed", delivered({ parents: [parent("dropped")] }, stacked), "askAboutParent"],
    ["delivered", delivered(), "wait em_revisao"],
    ["delivered, on a parent that has not moved", delivered({ parents: [parent("open")] }, stacked), "wait em_revisao"],
    ["delivered, on a parent with a new head", delivered({ parents: [parent("open", "P2")] }, stacked), "claim"],
    ["delivered, on a parent that was merged", delivered({ parents: [parent("merged")] }, stacked), "claim"],
    ["delivered, with a comment", delivered({ causes: [causeWith("revisao")] }), "claim"],
    ["delivered, with only an answer", delivered({ causes: [causeWith("resposta")] }), "wait em_revisao"],
    [
      "blocked",
      asked({ needsAnswer: true }, { causes: [causeWith("inicial")], isManualRun: true }),
      "wait aguarda_resposta",
    ],
    ["refused, and perhaps fixed by hand", asked({ needsAnswer: true }, { turns: [turnWith("inicial")] }), "claim"],
    [
      "refused in this run",
      asked({ needsAnswer: true }, { turns: [turnWith("inicial")], failedInRun: true }),
      "wait aguarda_resposta",
    ],
    ["failed three times", asked({ failures: 3 }), "wait tentativas"],
    ["failed three times, and listed", asked({ failures: 3 }, { isManualRun: true }), "claim"],
    ["listed, and failed in this run", asked({}, { isManualRun: true, failedInRun: true }), "wait falhou"],
    ["asked about its budget", asked({}, { ...spent, causes: [causeWith("verificar")] }), "wait orcamento_da_us"],
    ["behind a dependency", { notYet: { reason: "dependencia", message: "" } }, "wait dependencia"],
    ["during a pause", { paused }, "wait em_pausa"],
    ["with the rest of the day's budget reserved", reservedToday, "wait sem_vaga"],
    [
      "with its budget spent in tokens",
      asked({}, { ...spent, turns: [turnWith("inicial", { inputTokens: 1e6 })], causes: [causeWith("verificar")] }),
      "wait orcamento_da_us",
    ],
    ["with the day's budget spent", spentToday, "wait orcamento_do_dia"],
    ["released", {}, "claim"],

    ["just claimed", claimed({}), "openWorkspace"],
    ["after a turn", claimed({ ...ready, tree: null }), "collect"],
    ["committed, and not yet compared with the remote", claimed({ ...pushed, syncedWith: null }), "takeIn"],
    [
      "in conflict",
      claimed({ ...ready, prepared: false }, { ...withSetup, causes: [causeWith("inicial"), causeWith("conflito")] }),
      "runAgent conflito",
    ],
    ["red, with rounds left", claimed(ready, { causes: [causeWith("verificar")] }), "runAgent verificar"],
    [
      "red, with the repair loop off",
      claimed(ready, { project: projectWith({ rodadas: 1 }), causes: [causeWith("verificar")] }),
      "askAboutRounds verificar",
    ],
    [
      "red on a tree that already had its turn",
      claimed(ready, {
        causes: [causeWith("verificar", { evidence: "T", handled: true }), causeWith("verificar", { evidence: "T" })],
      }),
      "askAboutRounds verificar",
    ],
    [
      "red, past its rounds, and answered",
      claimed(ready, { project: projectWith({ rodadas: 1 }), causes: [causeWith("resposta"), causeWith("verificar")] }),
      "runAgent verificar",
    ],
    ["red, with its budget spent", claimed(ready, { ...spent, causes: [causeWith("verificar")] }), "askAboutBudget"],
    ["finished, with its budget spent", claimed(ready, spent), "commit"],
    [
      "red, with the day's budget spent",
      claimed(ready, { ...spentToday, causes: [causeWith("verificar")] }),
      "release orcamento_do_dia",
    ],
    ["red, during a pause", claimed(ready, { paused, causes: [causeWith("verificar")] }), "release em_pausa"],
    ["finished, during a pause", claimed(ready, { paused }), "commit"],
    [
      "not prepared",
      claimed({ ...ready, prepared: false }, { ...withSetup, causes: [causeWith("inicial")] }),
      "prepare",
    ],
    [
      "with nothing to prepare",
      claimed({ ...ready, prepared: false }, { causes: [causeWith("inicial")] }),
      "runAgent inicial",
    ],
    ["prepared", claimed(ready, { ...withSetup, turns: [], causes: [causeWith("inicial")] }), "runAgent inicial"],
    ["not verified", claimed(ready, { project: verifying }), "verify"],
    ["verified on another tree", claimed({ ...pushed, verifiedTree: "old" }, { project: verifying }), "verify"],
    ["verified", claimed({ ...ready, verifiedTree: "T" }, { project: verifying }), "commit"],
    ["committed, with a reviewer", claimed({ ...ready, head: "H" }, { project: reviewed }), "review"],
    [
      "approved by the reviewer",
      claimed(
        { ...ready, head: "H" },
        { project: reviewed, turns: [turnWith("inicial"), turnWith("revisor", { role: "revisor" })] },
      ),
      "push",
    ],
    ["pushed at another head", claimed({ ...pushed, pushedHead: "old" }), "push"],
    ["pushed", claimed(pushed), "propose"],
    ["proposed to another target", claimed({ ...proposed, target: "orq/loja-0" }), "propose"],
    ["proposed", claimed(proposed), "announce"],
  ])("a story that is %s", (_, facts, expected) => {
    expect(answer(facts)).toBe(expected)
  })
})

test.each([
  ["inicial", "verificar", 1],
  ["inicial verificar hook verificar", "verificar", 3],
  ["inicial verificar ci", "verificar", 1],
  ["inicial", "ci", 0],
  ["inicial ci verificar ci", "ci", 2],
  ["inicial ci revisao ci", "ci", 2],
  ["inicial verificar verificar!", "verificar", 1],
  ["inicial ci ci ci!", "ci", 1],
])("after the turns %s, %s has had %i rounds (! marks one that a person asked for)", (history, kind, rounds) => {
  const turns = history.split(" ").map((word) => turnWith(word.replace("!", ""), { requested: word.endsWith("!") }))
  expect(roundsSpent([...turns, turnWith(kind, { result: "interrompido" })], kind)).toBe(rounds)
})

test("a turn takes one kind of cause, with all that a person has said", () => {
  const causes = ["revisao", "ci", "pedido", "ci"].map((kind) => causeWith(kind))
  expect(nextTurn(causes)).toEqual({ kind: "ci", causes: causes.slice(1), requested: true })
  expect(nextTurn([causeWith("inicial"), causeWith("pedido")]).kind).toBe("pedido")
  expect(nextTurn([causeWith("resposta"), causeWith("ci", { handled: true })])).toBeUndefined()
})

test("a repair does not rename the change, unless a hook asked for it", () => {
  const first = turnWith("inicial", { title: "Add", summary: "All of it" })
  const repair = turnWith("verificar", { title: "Fix", summary: "A test" })
  expect(describeChange([first, repair])).toEqual({ title: "Add", summary: "All of it" })
  expect(describeChange([first, turnWith("hook", { title: "feat: add" })]).title).toBe("feat: add")
  expect(describeChange([turnWith("inicial"), repair])).toEqual({ title: "Fix", summary: "A test" })
})
