const decide = "src/domain/motor/decide.ts"
const checkout = "src/domain/cleanup/checkout.ts"
const gate = "src/domain/cleanup/gate.ts"
const explain = "src/domain/attention/explain.ts"
const pause = "src/domain/motor/pause.ts"

const decision = (story) => ["test/motor/decide.test.ts", `a story that is ${story}`]
const cleanup = (name) => ["test/cleanup/plan.test.ts", name]
const night = (name) => ["test/night/rules.test.ts", name]
const git = (name) => ["test/adapters/git.test.ts", name]
const explanation = (story) => ["test/domain/explain.test.ts", `a story that is ${story}`]

/**
 * Deliberate faults, by the invariant that they break. `edit` is a file, a text that it holds once, and what replaces
 * that text. `test` is a file and the end of a test's name; it must call the sources, since nothing is built.
 */
const byInvariant = {
  "no work is lost": {
    "uncommitted-work-removed": {
      edit: [checkout, "changed.length > 0 && !context.discard", "changed.length > 1 && !context.discard"],
      test: cleanup("uncommitted work keeps its volume too"),
    },
    "unmerged-commit-removed": {
      edit: [checkout, 'facts.proofs.get(tip) ?? "missing"', 'facts.proofs.get(tip) ?? "merged"'],
      test: cleanup("a commit made after the merge"),
    },
    "ignored-data-removed": {
      edit: [checkout, "if (large.length > 0) {", "if (large.length > 0 && context.discard) {"],
      test: cleanup("a large ignored folder"),
    },
    "build-folder-not-rescued": {
      edit: ["src/domain/cleanup/disposable.ts", '(!isBuildName(name) && isTagged(""))', 'isTagged("")'],
      test: cleanup("and the setting ''"),
    },
  },
  "no secret leaves": {
    "base64-not-masked": {
      edit: ["src/domain/secrets/traces.ts", "[whole, ...inner, ...wrapped]", "[whole, ...wrapped]"],
      test: ["test/secrets/masking.test.ts", 'covers base64 after "user:"'],
    },
    "cut-secret-not-masked": {
      edit: ["src/domain/secrets/redaction.ts", "? withoutStump(masked, trace)", "? masked"],
      test: ["test/motor/rules.test.ts", "a secret is masked wherever a message was cut"],
    },
    "env-file-pushed": {
      edit: ["src/domain/secrets/file-rules.ts", "if (envFile.test(path))", 'if (path === ".env")'],
      test: ["test/secrets/guard.test.ts", "and passes their ordinary neighbours"],
    },
  },
  "one agent and one MR per story": {
    "motor-joins-a-person": {
      edit: [decide, 'if (status === "wait") return undefined', "if (!isHandedOver(story)) return undefined"],
      test: decision("a person's"),
    },
    "takeover-ignored": {
      edit: [decide, 'work?.takenOver && status !== "wait"', 'work?.takenOver && status === "done"'],
      test: decision("taken over"),
    },
    "proposed-again": {
      edit: [decide, "if (!isProposed(work)) return", "if (work.announcedHead === null) return"],
      test: decision("proposed"),
    },
    "one-mr-under-two-spellings": {
      edit: ["src/domain/deliveries/merge-request-url.ts", '/^https?:/, "").toLowerCase()', '/^https?:/, "")'],
      test: ["test/fuzz/names.test.ts", "every spelling is the same MR, and the next number is another"],
    },
  },
  "no evidence is paid for twice": {
    "same-failure-gets-a-turn": {
      edit: ["src/domain/motor/turn.ts", " || causes.every(({ evidence }) => paidFor.has(evidence))", ""],
      test: decision("red on a tree that already had its turn"),
    },
    "handled-cause-gets-a-turn": {
      edit: ["src/domain/motor/turn.ts", "const open = causes.filter(isOpenCause)", "const open = causes"],
      test: ["test/motor/decide.test.ts", "a turn takes one kind of cause, with all that a person has said"],
    },
    "approved-change-reviewed-again": {
      edit: [decide, " && !isReviewed(turns)", ""],
      test: decision("approved by the reviewer"),
    },
  },
  "no turn starts past the budget": {
    "turn-at-the-story-limit": {
      edit: [decide, "dayUse).story <= 0", "dayUse).story < 0"],
      test: decision("red, with its budget spent"),
    },
    "day-limit-only-at-the-claim": {
      edit: [decide, "  facts.paused ?? dayBudgetSpent(facts, project)", "  facts.paused"],
      test: decision("red, with the day's budget spent"),
    },
    "tokens-cost-nothing": {
      edit: ["src/domain/motor/budget.ts", "usage.costUsd ?? priceOfTokens(usage)", "usage.costUsd ?? 0"],
      test: night("tokens count where a turn told no cost, and only there"),
    },
  },
  "no push is forced": {
    "push-with-a-plus": {
      edit: ["src/adapters/git/push.ts", "...only, remote, `", "...only, remote, `+"],
      test: git("is not pushed over, even once the clone has seen it"),
    },
    "push-with-a-lease": {
      edit: ["src/adapters/git/push.ts", '["--porcelain", ', '["--porcelain", "--force-with-lease", '],
      test: git("is not pushed over, even once the clone has seen it"),
    },
    "moved-branch-deleted": {
      edit: ["src/adapters/git/branch-removal.ts", '"push", ...options, "--delete"', '"push", "--force", "--delete"'],
      test: git("is not deleted with the branch"),
    },
  },
  "nothing of an unfinished story is removed": {
    "open-mr-passes-the-gate": {
      edit: [gate, " ?? unfinished(current)", ""],
      test: cleanup("an open MR beside it"),
    },
    "working-agent-ignored": {
      edit: [gate, 'pane.status === "working" || ', ""],
      test: cleanup("done, with its agent at work"),
    },
    "shared-worktree-removed": {
      edit: [checkout, "folderInUse(context, path, users) ?? doubt(", "doubt("],
      test: cleanup("a worktree that an unfinished story records"),
    },
  },
  "every wait has a reason": {
    "stored-reason-hidden": {
      edit: [explain, "      ...reported,\n", ""],
      test: explanation("held by the motor"),
    },
    "no-reason-without-a-pane": {
      edit: [explain, "if (!moving || found.length > 0)", "if (!story.paneId || found.length > 0)"],
      test: explanation("started with no pane"),
    },
    "dead-motor-not-shown": {
      edit: ["src/domain/attention/motor.ts", "  if (trouble.length > 0) return trouble\n", ""],
      test: explanation("in the list of a motor that died"),
    },
  },
  "everything converges": {
    "pause-grows-for-ever": {
      edit: [pause, "Math.min(first * 2 ** earlier, longestPause)", "first * 2 ** earlier"],
      test: night("many probes that fail"),
    },
    "any-reset-believed": {
      edit: [pause, "Math.min(retryAt, now + furthestReset)", "retryAt"],
      test: night("a reset too far to believe"),
    },
    "dead-motors-story-abandoned": {
      edit: [decide, "(hasClaim || delivered)) return undefined", "(claimed || delivered)) return undefined"],
      test: decision("left by a dead motor"),
    },
    "answer-never-heard": {
      edit: [decide, "if (attempts?.answered) return", "if (claimed && attempts?.answered) return"],
      test: decision("answered"),
    },
  },
}

export const faults = Object.entries(byInvariant).flatMap(([invariant, named]) =>
  Object.entries(named).map(([name, { edit, test }]) => {
    const [file, from, to] = edit
    const [testFile, testName] = test
    return { invariant, name, file, from, to, testFile, testName }
  }),
)

/** The source with the fault in it; undefined unless the text to replace is there exactly once. */
export function withFault(source, { from, to }) {
  const parts = source.split(from)
  return parts.length === 2 ? parts.join(to) : undefined
}
