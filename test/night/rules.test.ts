import { describe, expect, test } from "vitest"
import { affordableStories, budgetLeft, shareOfDay } from "../../src/domain/motor/budget.ts"
import { Outage } from "../../src/domain/motor/failures.ts"
import { hasEnded, unreadMergeRequest } from "../../src/domain/motor/following.ts"
import { mergeOrder } from "../../src/domain/motor/night-report.ts"
import { goesOnDuring, isSuspect, pauseAfter } from "../../src/domain/motor/pause.ts"
import { decideAll } from "../../src/domain/motor/slots.ts"
import { formatCost, spendingOf } from "../../src/domain/motor/spending.ts"
import { followedParents, isBehind, parentsOf, placeInStack, upstreamVersion } from "../../src/domain/motor/stack.ts"
import { isParentBranch } from "../../src/domain/motor/work.ts"
import {
  branchDelivery,
  causeWith,
  dayUse,
  factsWith,
  projectWith,
  storyWith,
  turnWith,
  workWith,
} from "../motor/facts.ts"

const story = (ref: number, more = {}) => storyWith({ key: `loja/${ref}`, ref, ...more })
const refsOf = (keys: readonly string[]) => keys.map((key) => Number(key.split("/")[1]))

describe("slots", () => {
  const wave = { id: 1, order: "livre", maxParallel: null, closedAt: null }
  const limited = projectWith({ paralelo: 3, orcamento: { dia: 10 } })
  const running = { claimed: true, hasClaim: true, work: workWith(), story: { status: "exec" } }

  test.each([
    ["the project's paralelo", {}, {}, [1, 2, 3]],
    ["--paralelo instead", { stories: 2 }, {}, [1, 2]],
    ["less those that run", {}, { 3: running }, [1, 2]],
    ["the wave's cap", {}, { all: { wave: { ...wave, maxParallel: 2 } } }, [1, 2]],
    [
      "people count against it",
      {},
      { all: { wave: { ...wave, maxParallel: 2 } }, 1: { story: { status: "exec" } } },
      [2],
    ],
    ["what the day can pay for", {}, { all: { project: limited, dayUse: dayUse(6, 3) } }, [1, 2]],
    ["an ample day", {}, { all: { project: limited } }, [1, 2, 3]],
    ["a strict order", {}, { all: { wave: { ...wave, order: "estrita" } } }, [1]],
    ["interrupted work first", { stories: 1 }, { 4: { ...running, claimed: false } }, [4]],
    ["failed stories last", {}, { 1: { attempts: { failures: 1 } } }, [2, 3, 4]],
    ["one probe, beside a running story", { probe: { story: "loja/3", underWay: false } }, { 1: running }, [3]],
    ["nothing while it probes", { probe: { story: "loja/3", underWay: true } }, { 3: running }, []],
  ])("%s", (_, capacity, changes, claimed) => {
    const all = [1, 2, 3, 4].map((ref) =>
      factsWith({
        project: projectWith({ paralelo: 3 }),
        ...changes.all,
        ...changes[ref],
        story: story(ref, changes[ref]?.story),
      }),
    )
    const claims = decideAll(all, { countsPeople: true, ...capacity }).filter(
      ({ decision }) => decision.action === "claim",
    )
    expect(claims.map(({ facts }) => facts.story.ref)).toEqual(claimed)
  })
})

describe("stacks", () => {
  const dependencies = { 1: [], 2: [1], 3: [1], 4: [2, 3] }
  const diamond = (states: Record<number, string>) =>
    new Map(
      Object.entries(dependencies).map(([ref, parents]) => [
        `loja/${ref}`,
        story(Number(ref), {
          dependsOn: parents.map((parent) => `loja/${parent}`),
          branches: [branchDelivery(states[ref] ?? "pronta", `orq/loja-${ref}`, `H${ref}`)],
        }),
      ]),
    )
  const both = { "loja/2": "H2", "loja/3": "H3" }

  test.each([
    ["nothing moved", {}, false],
    ["only the grandparent was merged", { 1: "mesclada" }, false],
    ["a parent was merged", { 1: "mesclada", 2: "mesclada" }, true],
    ["a parent was closed", { 3: "fechada" }, true],
  ])("the top of a diamond when %s", (_, states, behind) => {
    const known = diamond(states)
    const top = known.get("loja/4")
    const work = workWith({ branch: "orq/loja-4", pushedHead: "H4", parents: both, syncedWith: "loja/2@H2 loja/3@H3" })
    expect(isBehind(work, upstreamVersion(top, work, parentsOf(top, known), true))).toBe(behind)
  })

  test.each([
    ["pronta", [2]],
    ["fechada", [2, 1]],
  ])("a pushed child whose parent is %s follows %j", (state, followed) => {
    const known = diamond({ 2: state })
    const work = workWith({ pushedHead: "H", parents: { "loja/2": "H2" } })
    const parents = parentsOf(story(5, { dependsOn: ["loja/2"] }), known)
    expect(refsOf(followedParents(parents, work).map(({ key }) => key))).toEqual(followed)
  })

  test.each([
    ["is solved", true, {}, true],
    ["is left alone without `reagir`", false, {}, false],
    ["is its parents' to solve first", true, both, false],
  ])("a conflict with the base %s", (_, reacts, parents, behind) => {
    const work = workWith({ pushedHead: "H", conflictingHead: "H", parents, syncedWith: "" })
    expect(isBehind(work, upstreamVersion(story(1, { branches: [branchDelivery("pronta")] }), work, [], reacts))).toBe(
      behind,
    )
  })

  test.each([
    [[], null, { target: null, draft: false }],
    [["a"], null, { target: "a", draft: false }],
    [["a", "b"], null, { target: null, draft: true }],
    [[undefined], null, { target: null, draft: true }],
    [["b"], { head: "H", target: null, draft: true }, { target: null, draft: true }],
    [[], { head: "H", target: null, draft: true }, { target: null, draft: false }],
  ])("on the branches %j, having proposed %j", (branches, proposed, place) => {
    expect(placeInStack(branches, workWith({ proposed }))).toEqual(place)
  })

  test.each([
    [both, "orq/loja-1", true],
    [both, "main", false],
    [{}, "release", false],
  ])("stacked on %j, a merge into %s is one into a parent: %s", (parents, branch, expected) => {
    expect(isParentBranch(workWith({ parents }), branch)).toBe(expected)
  })

  test.each([
    [{}, [1, 2, 3, 4]],
    [{ 1: "mesclada", 3: "mesclada" }, [2, 4]],
    [{ 2: "fechada" }, [1, 3]],
    [{ 1: "fechada" }, []],
  ])("with %j, a diamond listed from the top is merged as %j", (states, order) => {
    const known = diamond(states)
    const open = [...known.values()].filter(({ ref }) => !states[ref]).toReversed()
    const facts = open.map((each) => ({
      story: each,
      parents: parentsOf(each, known),
      work: workWith({ parents: Object.fromEntries(each.dependsOn.map((key) => [key, "H"])) }),
    }))
    expect(refsOf(mergeOrder(facts))).toEqual(order)
  })
})

describe("pauses", () => {
  const met = (reason: string, retryAt?: number) => ({ outage: new Outage({ reason, message: "", retryAt }) })
  const week = 7 * 24 * 3600

  test.each([
    ["an overload while following", undefined, met("indisponivel"), true, 5],
    ["an overload in mode B", undefined, met("indisponivel"), false, 60],
    ["a login while following", undefined, met("autenticacao"), true, 60],
    ["a stated reset", undefined, met("limite_de_taxa", 9_000_000), true, 9000],
    ["a reset too far to believe", undefined, met("limite_de_taxa", 1e12), true, week],
    ["a second story in the same pause", { until: 4000, earlier: 0 }, met("indisponivel"), true, 4],
    ["a later reset during a pause", { until: 4000, earlier: 0 }, met("limite_de_taxa", 90_000), true, 90],
    ["a probe that fails", { until: 0, earlier: 1 }, met("indisponivel"), true, 20],
    ["many probes that fail", { until: 0, earlier: 20 }, met("indisponivel"), true, 1800],
  ])("%s", (_, before, outage, following, seconds) => {
    expect(pauseAfter(before, outage, { now: 0, following }).until).toBe(seconds * 1000)
  })

  const delivered = { story: story(1, { status: "done" }), work: workWith({ announcedHead: "H" }) }

  test.each([
    ["runAgent", "a delivery", delivered, true],
    ["runAgent", "a delivery that needs a turn", { ...delivered, causes: [causeWith("ci")] }, false],
    ["runAgent", "a new story", {}, false],
    ["push", "a delivery", delivered, false],
  ])("after an outage in %s, %s", (action, _, facts, goesOn) => {
    expect(goesOnDuring({ action }, factsWith(facts))).toBe(goesOn)
  })

  test("a delivery that meets an outage of its own during the agent's pause waits too", () => {
    const agents = { outage: { reason: "limite_de_taxa" }, action: "runAgent", until: 1000, earlier: 0 }
    const both = pauseAfter(agents, { outage: { reason: "indisponivel" }, action: "push" }, { now: 0 })
    expect([both.until, goesOnDuring(both, factsWith(delivered))]).toEqual([1000, false])
  })

  test.each([
    ["indisponivel", 2, []],
    ["indisponivel", 3, ["loja/1"]],
    ["base_vermelha", 3, ["loja/1", "loja/2"]],
    ["limite_de_taxa", 9, []],
  ])("when %s outlasts %i probes, these go to the back: %j", (reason, earlier, keys) => {
    const stories = [story(1), story(2), storyWith({ key: "api/1", project: "api" })]
    const suspects = stories.filter((each) => isSuspect({ outage: { reason }, earlier, story: "loja/1" }, each))
    expect(suspects.map(({ key }) => key)).toEqual(keys)
  })
})

describe("money", () => {
  const costing = (...costs: Array<number | null>) => costs.map((costUsd) => turnWith("inicial", { costUsd }))

  test.each([
    [[0.1, 0.2], "US$ 0,30"],
    [[0], "US$ 0,00"],
    [[1, null], "ao menos US$ 1,00"],
    [[null, null], "custo desconhecido"],
  ])("turns that cost %j show as %s", (costs, shown) => expect(formatCost(spendingOf(costing(...costs)))).toBe(shown))

  test.each([
    [{}, { story: Infinity, day: Infinity, unreserved: Infinity }],
    [
      { story: 0.3, day: 5 },
      { story: 0, day: 1, unreserved: 0.25 },
    ],
  ])("of %j, what is left is %j", (budget, left) =>
    expect(budgetLeft(budget, costing(0.1, 0.2, null), dayUse(4, 1, [0.75]))).toEqual(left),
  )

  test("tokens count where a turn told no cost, and only there", () => {
    const tokens = { inputTokens: 2e6, outputTokens: 1e5 }
    const turns = [null, 0.5].map((costUsd) => ({ ...tokens, costUsd, turns: 1 }))
    expect(budgetLeft({ story: 6, day: 10 }, turns, { ended: turns, reserved: [] })).toMatchObject({
      story: 0.5,
      day: 4.5,
    })
  })

  test.each([
    ["no limit", {}, dayUse(9), Infinity],
    ["a new day", { day: 40 }, dayUse(), 40],
    ["a new day of cheap stories", { day: 1, story: 0.25 }, dayUse(), 4],
    ["turns of 3", { day: 40 }, dayUse(30, 10), 3],
    ["less than a turn", { day: 40 }, dayUse(39, 10), 1],
    ["free turns", { day: 1 }, dayUse(0, 3), Infinity],
  ])("with %s, the day pays for so many stories at once", (_, budget, use, stories) =>
    expect(affordableStories(budget, use)).toBe(stories),
  )

  test.each([1, 3, 7])("the shares of %i turns side by side add up to what is left of the day", (atOnce) => {
    const caps: number[] = []
    while (caps.length < atOnce) caps.push(shareOfDay({ day: 3 }, dayUse(1, 1, caps), atOnce))
    for (const cap of caps) expect(cap).toBeCloseTo(2 / atOnce, 3)
    expect(budgetLeft({ day: 3 }, [], dayUse(1, 1, caps)).unreserved).toBe(0)
  })
})

describe("following", () => {
  const delivered = (mr: object, more = {}) => {
    const url = "https://github.com/acme/app/pull/1"
    const mergeRequests = [{ url, path: "acme/app", state: "aberta", sourceBranch: "orq/loja-1", ...mr }]
    return factsWith({
      story: story(1, { status: "done", mergeRequests }),
      project: projectWith({ reagir: ["ci"] }),
      work: workWith({ announcedHead: "H" }),
      ...more,
    })
  }

  test.each([
    ["has news", delivered({ activity: "a" }), true],
    ["is quiet", delivered({ activity: "" }), false],
    ["has not been in a batch", delivered({ activity: null }), false],
    [
      "was read already",
      delivered({ activity: "a" }, { work: workWith({ announcedHead: "H", activity: "a ci" }) }),
      false,
    ],
    ["is in a round", delivered({ activity: "a" }, { hasClaim: true }), false],
    ["was merged", delivered({ activity: "a", state: "mesclada" }), false],
    ["is not reacted to", delivered({ activity: "a" }, { project: projectWith() }), false],
  ])("an MR that %s", (_, facts, isRead) => expect(unreadMergeRequest(facts) !== undefined).toBe(isRead))

  test.each([
    ["waits", factsWith(), false],
    ["is in review", delivered({}), false],
    ["was merged", delivered({ state: "mesclada" }), true],
    ["was closed", delivered({ state: "fechada" }), true],
    ["was cancelled", factsWith({ story: story(1, { cancelled: true }) }), true],
    [
      "was cancelled, with its agent still ending",
      factsWith({ story: story(1, { cancelled: true }), claimed: true }),
      false,
    ],
  ])("a story that %s", (_, facts, over) => expect(hasEnded(facts)).toBe(over))
})
