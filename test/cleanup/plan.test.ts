import * as Either from "effect/Either"
import { describe, expect, test } from "vitest"
import { outcomeOf } from "../../src/controllers/cleanup/outcome.ts"
import { isToolOutput, toolFoldersFrom } from "../../src/domain/cleanup/disposable.ts"
import { waveOwnership } from "../../src/domain/cleanup/docker.ts"
import type {
  CleanupContext,
  DockerObject,
  FolderFacts,
  PaneFacts,
  RepositoryFacts,
  StoryFacts,
  WorktreeContents,
} from "../../src/domain/cleanup/facts.ts"
import { gate, type StoryDelivery, type StoryInWave, stillActive } from "../../src/domain/cleanup/gate.ts"
import { planStory } from "../../src/domain/cleanup/plan.ts"
import { preview } from "../../src/domain/cleanup/planned-item.ts"
import { conditionOf } from "../../src/domain/cleanup/report.ts"
import { defaultTmpRoot } from "../../src/system/roots.ts"

const url = "https://github.com/loja/app/pull/1"
const stacked = "https://github.com/loja/app/pull/2"
const MiB = 2 ** 20
const cacheTag = "Signature: 8a477f597d28d172789f06886806bc55\n"

const delivery = (changes: Partial<StoryDelivery> = {}): StoryDelivery => ({
  ...({ kind: "MR", id: url, state: "mesclada", origin: "loja/app", past: false } as const),
  ...{ head: "aaaaaaa", approvedHead: "aaaaaaa", sourceBranch: "TG-1", targetBranch: "main" },
  ...changes,
})

const object = (kind: DockerObject["kind"], id: string, changes: Partial<DockerObject> = {}): DockerObject => ({
  ...{ kind, id, name: undefined, labels: { "orq.us": "loja/1" }, inherited: {}, createdAt: 2000 },
  ...{ users: [], tags: [], wasTagged: Boolean(changes.tags?.length), layers: [], history: [] },
  ...changes,
})

const pane = (changes: Partial<PaneFacts> = {}): PaneFacts => ({
  ...({ id: "p1", name: "executor", status: "idle", directory: "/wt" } as const),
  ...{ reserved: false, dispatched: false, recentlyActive: false },
  ...changes,
})

interface Situation {
  branch?: string
  context?: Partial<CleanupContext>
  facts?: Partial<StoryFacts>
  repository?: Partial<RepositoryFacts>
  contents?: Partial<WorktreeContents>
  tmp?: Partial<FolderFacts>
  docker?: DockerObject[]
  panes?: PaneFacts[]
}

/** The plan for a merged story with a worktree, its branches and its folders, but for the given differences. */
function planned({ branch = "TG-1", docker = [], panes = [], ...given }: Situation) {
  const checkout = { repo: "/repo", worktree: "/wt", branch }
  const tree = { obstacle: undefined, held: [], dockerFile: undefined }
  const folder = (path: string): FolderFacts => ({
    ...({ path, realPath: path, declared: undefined, state: "directory" } as const),
    ...{ rootFault: undefined, otherCentral: undefined, contents: Either.right({ ...tree, worktrees: [] }) },
  })
  const listed = { head: "aaaaaaa", lock: undefined, prunable: false }
  const status = { unfinished: undefined, nested: undefined, changed: [], unseen: [], ignored: [], needsForce: false }
  const repository: RepositoryFacts = {
    worktree: {
      ...({ path: "/wt", repoPath: "/repo", state: "directory" } as const),
      listed: [
        { ...listed, path: "/repo", branch: "main", main: true },
        { ...listed, path: "/wt", branch, main: false },
      ],
      contents: Either.right({ ...tree, ...status, ...given.contents }),
    },
    ...{ localTip: "aaaaaaa", remoteTip: Either.right("aaaaaaa"), createdHere: true, defaultBranch: "main" },
    openRequests: Either.right([]),
    proofs: new Map([["aaaaaaa", "merged"]]),
    ...given.repository,
  }
  const context: CleanupContext = {
    ...({ trigger: "daemon", centralId: "ours", discard: false, toolFolders: toolFoldersFrom() } as const),
    resources: { version: 1, project: "loja", ref: 1, checkouts: [checkout], panes: ["executor"] },
    deliveries: [delivery({ sourceBranch: branch })],
    ...{
      otherStories: [],
      otherDeliveries: [],
      folders: ["/wt", "/work", "/tmp"],
      currentDirectory: "/",
      ownPaths: [],
    },
    ...given.context,
  }
  const facts: StoryFacts = {
    checkouts: [{ checkout, repository: Either.right(repository) }],
    ...{ tmpFolder: { ...folder("/tmp"), ...given.tmp }, workFolder: folder("/work"), panes: Either.right(panes) },
    ...{ docker: Either.right(docker), dockerSign: undefined, mounts: [] },
    ...given.facts,
  }
  return preview(planStory(context, facts)).items
}

describe("the plan", () => {
  const checkout = "worktree branch_local branch_remota"
  const remote = "branch_remota pasta_trabalho"
  const other = (recorded: object) => ({ otherStories: [{ key: "loja/2", checkouts: [], panes: [], ...recorded }] })
  const child = { story: "loja/2", sourceBranch: "TG-2", targetBranch: "TG-1" }
  const openInto = { openRequests: Either.right([{ url: stacked, side: "target" as const }]) }
  const ignored = (path: string, bytes: number) => ({ ignored: [path], held: [{ path: `${path}/a`, bytes }] })
  const image = (id: string, tags: string[], ...history: string[]) => object("docker_imagem", id, { tags, history })
  const composed = (name: string) =>
    object("docker_volume", name, { labels: { "com.docker.compose.project": "orq-loja-1" } })

  // What stays, and the reason that the story is left with.
  const rows: Record<string, [Situation, string, string?]> = {
    "nothing in the way": [{ panes: [pane()], docker: [composed("orq-loja-1_db")] }, ""],
    "uncommitted work keeps its volume too": [
      { contents: { changed: ["a"] }, docker: [object("docker_volume", "db")] },
      `${checkout} docker_volume pasta_trabalho`,
      "item_preservado",
    ],
    "uncommitted work of a discarded story": [{ contents: { changed: ["a"] }, context: { discard: true } }, ""],
    "a commit made after the merge": [
      { repository: { remoteTip: Either.right("bbbbbbb") } },
      remote,
      "item_preservado",
    ],
    "a large ignored folder": [
      { contents: ignored("data", 11 * MiB) },
      `${checkout} pasta_trabalho`,
      "item_preservado",
    ],
    "a large build folder": [{ contents: ignored("target", 500 * MiB) }, ""],
    "more than a rescue takes": [
      { contents: ignored("target", 1025 * MiB) },
      `${checkout} pasta_trabalho`,
      "item_preservado",
    ],
    "a mount point": [
      { contents: { obstacle: { kind: "mount", path: "/wt/data" } } },
      `${checkout} pasta_trabalho`,
      "item_preservado",
    ],
    "a stranger's container that mounts the worktree": [
      { facts: { mounts: [{ container: "c", source: "/wt/data" }] } },
      `${checkout} pasta_trabalho`,
      "item_preservado",
    ],
    "a worktree that an unfinished story records": [
      { context: other({ checkouts: [{ repo: "/repo", worktree: "/wt", branch: "other" }] }) },
      `${checkout} pasta_trabalho`,
      "item_em_uso",
    ],
    "a branch that an unfinished story records": [
      { context: other({ checkouts: [{ repo: "/repo", worktree: "/wt2", branch: "TG-1" }] }) },
      `${checkout} pasta_trabalho`,
      "item_em_uso",
    ],
    "an agent that an unfinished story records": [
      { context: other({ panes: ["Executor"] }), panes: [pane()] },
      `pane ${checkout} pasta_tmp pasta_trabalho`,
      "item_em_uso",
    ],
    "an agent that has just worked": [
      { panes: [pane({ recentlyActive: true })] },
      `pane ${checkout} pasta_tmp pasta_trabalho`,
      "item_em_uso",
    ],
    "the same, when a person asks": [{ panes: [pane({ recentlyActive: true })], context: { trigger: "command" } }, ""],
    "a person's program in the dispatched tab": [
      { panes: [pane({ name: undefined, dispatched: true, status: "program" })] },
      `pane ${checkout} pasta_tmp pasta_trabalho`,
      "item_preservado",
    ],
    "a long-lived branch": [{ branch: "staging" }, `${checkout} pasta_trabalho`, "item_preservado"],
    "a branch of any name that was pushed from here": [{ branch: "fix-login" }, ""],
    "a branch that was on the remote before": [
      { branch: "integration", repository: { createdHere: false } },
      "branch_remota",
    ],
    "a discarded story's branch that nothing ties to it": [
      { branch: "integration", context: { discard: true, deliveries: [] } },
      "branch_remota",
    ],
    "a teammate's MR into the branch": [{ repository: openInto }, remote, "item_preservado"],
    "another story's MR into the branch": [
      {
        repository: openInto,
        context: { otherDeliveries: [{ ...child, kind: "MR", id: stacked, origin: "loja/app" }] },
      },
      remote,
      "item_em_uso",
    ],
    "another story's delivered branch on top of it": [
      { context: { otherDeliveries: [{ ...child, kind: "branch", id: "TG-2", origin: "/repo" }] } },
      remote,
      "item_em_uso",
    ],
    "a forge that does not answer": [{ repository: { openRequests: Either.left("503") } }, remote, "item_preservado"],
    "a root open to everyone": [{ tmp: { rootFault: "open" } }, "pasta_tmp pasta_trabalho", "item_preservado"],
    "a volume with a fixed name": [{ docker: [composed("shared")] }, "docker_volume"],
    "an image with two tags": [{ docker: [image("a", ["app", "mine"], "x")] }, "docker_imagem"],
    "an image built from the story's, and its base": [
      { docker: [image("a", ["app"], "x"), image("b", ["theirs"], "x", "RUN y")] },
      "docker_imagem docker_imagem",
    ],
    "an image that sets the label again": [
      { docker: [image("a", ["app"], "x"), image("b", ["test"], "x", "LABEL orq.us=loja/1")] },
      "",
    ],
  }
  test.each(Object.entries(rows))("%s", (_, [situation, stays, reason]) => {
    const items = planned(situation)
    const kinds = items.filter(({ state }) => state !== "remover").map(({ kind }) => kind)
    expect([kinds.join(" "), conditionOf({ items }, "retry")?.reason]).toEqual([stays, reason])
  })

  const down = Either.left("timed out")
  test.each<[string, Situation, string]>([
    ["Herdr", { facts: { panes: down } }, "backoff"],
    [
      "git",
      { facts: { checkouts: [{ checkout: { repo: "/r", worktree: "/w", branch: "b" }, repository: down }] } },
      "backoff",
    ],
    ["the remote", { repository: { remoteTip: down } }, "backoff"],
    ["the forge", { repository: { openRequests: down } }, "backoff"],
    ["Docker", { facts: { docker: down } }, "backoff"],
    ["a folder", { tmp: { contents: down } }, "backoff"],
    ["nothing, with uncommitted work", { contents: { changed: ["a"] } }, "5 minutes"],
  ])("when the daemon tries again after failing to read %s", (_, situation, after) => {
    expect(outcomeOf({ items: planned(situation) }, "retry")).toMatchObject({ reason: "item_preservado", after })
  })

  test("the dispatched tab goes though its agent has left, and a container that writes in the worktree goes before it", () => {
    const items = planned({
      panes: [pane({ name: undefined, dispatched: true, status: "shell" }), pane({ id: "p2", name: "neighbour" })],
      docker: [
        object("docker_container", "db"),
        object("docker_volume", "theirs", { labels: { "orq.us": "loja/1", "orq.central": "other" } }),
      ],
      facts: { mounts: [{ container: "db", source: "/wt/data" }] },
    })
    expect(items.map(({ kind, state }) => state === "remover" && kind).join(" ")).toBe(
      `pane docker_container ${checkout} pasta_tmp pasta_trabalho`,
    )
  })
})

test.each([
  ["its Central's label", { "orq.central": "ours" }, 0, true],
  ["another Central's", { "orq.central": "other" }, 2000, false],
  ["the wave's number alone", {}, 2000, true],
  ["the wave's number alone, from before the wave", {}, 0, false],
  ["a finished story's label", { "orq.us": "loja/1" }, 2000, true],
  ["any other story's", { "orq.us": "loja/14" }, 2000, false],
  ["any other story's Compose project", { "com.docker.compose.project": "orq-loja-14" }, 2000, false],
])("whether a wave owns an object with %s", (_, labels, createdAt, owned) => {
  const { owns } = waveOwnership({ id: 1, createdAt: "1970-01-01T00:00:01Z" }, "ours", ["loja/1"])
  expect(owns(object("docker_volume", "v", { createdAt, labels: { "orq.onda": "1", ...labels } }))).toBe(owned)
})

test.each([
  ["web/node_modules", {}, "", true],
  ["node_modules", {}, "-node_modules", false],
  ["deploy/build", {}, "", false],
  ["deploy/build", {}, "build", true],
  ["cache", { "CACHEDIR.TAG": cacheTag }, "", true],
  ["cache", { "CACHEDIR.TAG": "my notes" }, "", false],
  ["target", { "CACHEDIR.TAG": cacheTag }, "", false],
  ["target/debug", { "../CACHEDIR.TAG": cacheTag }, "", true],
  ["target/debug", { "../CACHEDIR.TAG": cacheTag }, "-target", false],
  ["target/debug", {}, "", false],
  ["venv", { "pyvenv.cfg": "" }, "", true],
  ["venv", {}, "", false],
  ["clone/.git/refs/heads/node_modules", {}, "", false],
])(
  "whether only a tool writes %s, with %o and the setting %o",
  (path, files: Record<string, string>, setting, expected) => {
    expect(
      isToolOutput({ path, bytes: 0, isDirectory: true, peek: (name) => files[name] }, toolFoldersFrom(setting)),
    ).toBe(expected)
  },
)

describe("the gate", () => {
  const mergeRequests = [{ url, path: "loja/app", number: 1, state: "mesclada", since: "2026-01-02T00:00:00Z" }]
  const story = (changes: object = {}) =>
    ({
      ...{ key: "loja/1", status: "rev", statusSince: "2026-01-01T00:00:00Z", cancelled: false, waveIsOpen: true },
      ...{ mergeRequests, branches: [], questions: [], pane: null, ...changes },
    }) as unknown as StoryInWave

  test.each([
    ["a merged and approved MR", [delivery()], undefined],
    ["a closed MR beside it", [delivery(), delivery({ state: "fechada" })], undefined],
    ["no MR", [], "aguardando_merge"],
    ["only an earlier generation's", [delivery({ past: true })], "aguardando_merge"],
    ["an open MR beside it", [delivery(), delivery({ state: "pronta" })], "aguardando_merge"],
    ["only a closed MR", [delivery({ state: "fechada" })], "limpeza_recusada"],
    ["no approval", [delivery({ approvedHead: undefined })], "limpeza_recusada"],
    ["another head than the approved one", [delivery({ head: "bbbbbbb" })], "limpeza_recusada"],
  ])("%s", (_, deliveries, reason) => expect(gate(story(), deliveries)?.reason).toBe(reason))

  test("asks for a cancellation only where one is possible", () => {
    expect(
      [true, false].map((waveIsOpen) => gate(story({ waveIsOpen }), [])?.recovery.includes("us cancelar")),
    ).toEqual([true, false])
  })

  test.each([
    ["in review since before the merge", {}, false],
    ["done", { status: "done", statusSince: "2026-01-03T00:00:00Z" }, false],
    ["in exec", { status: "exec" }, true],
    ["left in exec in a closed wave", { status: "exec", waveIsOpen: false }, false],
    ["carried to another wave after the merge", { status: "wait", statusSince: "2026-01-03T00:00:00Z" }, true],
    ["done, with an open question", { status: "done", questions: [{ open: true }] }, true],
    ["done, with its agent at work", { status: "done", pane: { status: "working", error: null } }, true],
  ])("whether the daemon waits for a merged story that is %s", (_, changes, waits) => {
    expect(stillActive(story(changes)) !== undefined).toBe(waits)
  })
})

test("each user and state directory has a temporary root of its own, whose name stories have recorded", () => {
  expect(["/srv/a", "/srv/b"].map(defaultTmpRoot)).toEqual([
    `/tmp/orq-${process.geteuid?.()}-58uz0z`,
    `/tmp/orq-${process.geteuid?.()}-5w73g0`,
  ])
})
