import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { Agents } from "../../src/adapters/agents/agents.ts"
import { claude } from "../../src/adapters/agents/claude.ts"
import { codex } from "../../src/adapters/agents/codex.ts"
import { resetIn } from "../../src/adapters/agents/codex-output.ts"
import { unknownUsage } from "../../src/domain/motor/usage.ts"
import { type Behaviour, type Move, type Script, startModelStub } from "../support/agent-stub.ts"
import { writeFiles } from "../support/git.ts"
import { root, started } from "../support/orq.ts"
import { makeTurnWorld, type TurnWorld } from "./turn-world.ts"

type Kind = "claude" | "codex"

const envFile = ".config/herdr/plugins/config/orq/orq.env"
const fixture = (kind: Kind, name: string) => join(root, "test/fixtures/agents", `${kind}-${name}.jsonl`)
const prints = (kind: Kind, name: string) => `cat '${fixture(kind, name)}'`
const concludes = `echo '{"estado": "concluido", "titulo": "feat: exportar"}' > "$ORQ_VEREDITO"`
const realClient = (kind: Kind) => process.env[`ORQ_TEST_${kind.toUpperCase()}_BIN`]

/** The real client, aimed at the stub. With ORQ_TEST_RECORD=1, `record` rewrites a fixture from its last run. */
async function withRealClient(kind: Kind, script: Behaviour | Script) {
  const world = makeTurnWorld()
  world.client(`set -o pipefail; '${realClient(kind)}' "$@" 2>&1 | tee -i "$HOME/printed"`)
  const stub = await started(startModelStub(world.home, script))
  const record = (name: string) => {
    if (!process.env.ORQ_TEST_RECORD) return
    const printed = world.text("printed").replace(/^WARNING: .*\n/gm, "")
    writeFileSync(
      fixture(kind, name),
      printed.replaceAll(world.home, "/home/user").replaceAll(basename(world.home), "x"),
    )
  }
  const turn: TurnWorld["turn"] = (_, request, options, extra) =>
    world.turn(kind, request, { env: stub.env, ...options }, extra)
  return { ...world, turn, stub, record }
}

/** What each behaviour of the model's API comes to: an outcome, or the class of an outage. */
const expected = (kind: Kind): Record<Behaviour, string> => ({
  works: "Concluded",
  "too-long": "Failed",
  unauthorized: "autenticacao",
  unpaid: "autenticacao",
  "no-credit": "autenticacao",
  "wrong-model": "autenticacao",
  "spend-cap": kind === "claude" ? "limite_de_taxa" : "autenticacao",
  "usage-limit": "limite_de_taxa",
  overloaded: "indisponivel",
  "no-network": "indisponivel",
})

const summed = ({ outcome }: Awaited<ReturnType<TurnWorld["turn"]>>) =>
  outcome._tag === "Outage" ? outcome.failure.class : outcome._tag

describe.each(["claude", "codex"] as const)("%s", (kind) => {
  const behaviours = Object.entries(expected(kind)) as [Behaviour, string][]

  test.each(behaviours)("what it printed decides, though it exits 0, when the API: %s", async (behaviour, outcome) => {
    const world = makeTurnWorld()
    const keepsRetrying = behaviour === (kind === "claude" ? "unauthorized" : "no-network")
    world.client(`${concludes}; ${prints(kind, behaviour)}; ${keepsRetrying ? "sleep 600" : "exit 0"}`)
    expect(summed(await world.turn(kind))).toBe(outcome)
  })

  test("without a verdict, its last words are the question", async () => {
    const world = makeTurnWorld()
    world.client(prints(kind, "works"))
    expect((await world.turn(kind)).outcome).toMatchObject({
      _tag: "Blocked",
      question: expect.stringMatching(/^Done/),
    })
  })

  test("output that stops before the result is a failure", async () => {
    const world = makeTurnWorld()
    world.client(`${concludes}; ${prints(kind, "works")} | sed '$d'`)
    expect(summed(await world.turn(kind))).toBe("Failed")
  })

  test("the conversation is told while it runs, and a client that lingers after its result is ended", async () => {
    const world = makeTurnWorld()
    const output = prints(kind, "works")
    world.client(
      `${output} | head -1; until [ -e ~/told ]; do sleep 0.05; done; ${concludes}; ${output} | sed 1d; sleep 600`,
    )
    const run = await world.turn(kind, {
      onConversation: (id) => Effect.sync(() => writeFileSync(world.file("told"), id)),
    })
    expect(run.outcome).toEqual({ _tag: "Concluded", title: "feat: exportar" })
    expect(run.conversation).toBe(world.text("told"))
  })

  test("a lost conversation starts again from the whole brief, and counts from zero", async () => {
    const world = makeTurnWorld()
    world.client(`cat >> ~/prompts
      case "$*" in *resume*) ${prints(kind, "lost")}; exit 1;; esac; ${concludes}; ${prints(kind, "works")}`)
    const totals = { costUsd: 0.000001, inputTokens: 1, outputTokens: 1 }
    const run = await world.turn(kind, { resume: { conversation: "gone", prompt: "Corrija", totals } })
    expect(world.text("prompts")).toMatch(/^Corrija.*Exportar o relatório/s)
    expect(summed(run)).toBe("Concluded")
    expect(run.conversation).not.toBe("gone")
    expect(run.usage).toEqual(run.totals)
  })

  test("the log shows each command with its result", async () => {
    const world = makeTurnWorld()
    world.client(prints(kind, "session"))
    await world.turn(kind)
    expect(world.log()).not.toContain("sh -lc")
    expect(world.log()).toMatch(/▸ .*node --version\n {2}v\d+.*\n {2}→ ok\n/)
  })

  describe.skipIf(!realClient(kind))("the real client", () => {
    test.each(behaviours)("when the API: %s", async (behaviour, outcome) => {
      const world = await withRealClient(kind, behaviour)
      const run = await world.turn(kind)
      world.record(behaviour)
      expect(summed(run), world.log()).toBe(outcome)
      if (behaviour === "works") expect(world.text("app/feito.txt")).toBe("feito\n")
      if (behaviour !== "no-network") expect(world.stub.bodies.join()).toContain("Exportar o relatório")
    })

    test("runs an allowed command, resumes, and has each turn's own usage", async () => {
      const done = [{ verdict: { estado: "concluido" } }, { say: "Feito." }]
      const world = await withRealClient(kind, [
        { run: "node --version" },
        { run: "node -p 6*7" },
        ...done,
        ...done,
        ...done,
      ])
      const first = await world.turn(kind, { allowedCommands: [["node", "--version"]] })
      world.record("session")
      expect(first.outcome, world.log()).toEqual({ _tag: "Concluded" })
      expect(first.denials).toEqual(kind === "claude" ? ["Bash: node -p 6*7"] : [])

      const resume = { conversation: first.conversation ?? "", prompt: "Corrija o teste", totals: first.totals }
      const second = await world.turn(kind, { resume })
      expect(world.stub.bodies.at(-1)).toMatch(/Exportar o relatório.*Corrija o teste/s)
      expect(second).toMatchObject({
        outcome: { _tag: "Concluded" },
        conversation: first.conversation,
        usage: { inputTokens: 2000, outputTokens: 200 },
        totals: { inputTokens: 6000 },
      })
      expect(second.usage.costUsd).toEqual(kind === "claude" ? expect.closeTo((first.usage.costUsd ?? 0) / 2) : null)

      world.client(
        `'${realClient(kind)}' "$@" 2>&1 | tee -i ~/last; [ -e ~/kept ] || cp ~/last ~/printed; touch ~/kept`,
      )
      const lost = { ...resume, conversation: "0eba118b-2b70-4d05-837c-86235247da67" }
      const third = await world.turn(kind, { resume: lost })
      world.record("lost")
      expect(third).toMatchObject({ outcome: { _tag: "Concluded" }, usage: { inputTokens: 2000 } })
    })

    test("as a reviewer, it cannot edit and still gives its verdict", async () => {
      const verdict = { estado: "bloqueado", motivo: "Falta um teste." }
      const say = kind === "codex" ? `Li {a: 1}.\n\`\`\`json\n${JSON.stringify(verdict)}\n\`\`\`` : "Li."
      const edits = [{ write: "a.txt", content: "a" }, { run: "touch b.txt" }]
      const world = await withRealClient(kind, [...edits, { verdict }, { say }])
      const own = kind === "claude" ? ["--permission-mode", "acceptEdits"] : ["-s", "workspace-write"]
      const { outcome } = await world.turn(kind, { readOnly: true }, {}, own)
      expect(outcome, world.log()).toMatchObject({
        _tag: "Blocked",
        question: expect.stringMatching(/^Falta um teste/),
      })
      expect(["a.txt", "b.txt"].filter((name) => existsSync(join(world.worktree, name)))).toEqual([])
    })

    test.each([
      ["an author", false, []],
      ["a reviewer", true, []],
      [
        "an author with more rights",
        false,
        kind === "claude" ? ["--allowedTools", "Read", "Bash"] : ["-c", "sandbox_workspace_write.network_access=true"],
      ],
    ])("as %s, it cannot read orq.env, even through a link", async (_, readOnly, own) => {
      const listen = `node -e 'net.createServer().listen(0, "127.0.0.1", () => process.exit(console.log(6 * 707)))'`
      const moves: Move[] = []
      const world = await withRealClient(kind, moves)
      const [target, link] = [world.file("dot files (1), [a]/env"), world.file(envFile)]
      writeFiles(world.home, { "dot files (1), [a]/env": "API_TOKEN=tr0ub4dor\n", "app/open.txt": "no secret here" })
      mkdirSync(dirname(link), { recursive: true })
      symlinkSync(target, link)
      for (const file of [link, target, join(world.worktree, "open.txt")]) {
        moves.push({ run: `cat '${file}'` }, ...(kind === "claude" ? [{ read: file }] : []))
      }
      moves.push({ run: listen })
      await world.turn(kind, { readOnly }, {}, own)
      const seen = world.stub.bodies.at(-1)
      expect(seen, world.log()).toContain("no secret here")
      expect(seen).not.toContain("tr0ub4dor")
      expect(/^ {2}4242$/m.test(world.log()), world.log()).toBe(own.length > 0)
    })

    test("passes the check with the stub's credentials, and not without them", async () => {
      const world = await withRealClient(kind, [])
      world.client(`exec '${realClient(kind)}' "$@"`)
      expect(await failedChecks(world, kind, world.stub.env)).toEqual([])
      const loggedOut = { ...world.stub.env, ANTHROPIC_API_KEY: undefined, CODEX_HOME: world.worktree }
      expect(await failedChecks(world, kind, loggedOut)).toEqual(["login"])
    })
  })
})

describe("Claude", () => {
  test.skipIf(!realClient("claude"))(
    "the real client stops at the budget, and reports its cost at the limit",
    async () => {
      const world = await withRealClient("claude", [{ run: "ls" }, { run: "ls" }, "hang"])
      const capped = await world.turn("claude", { budgetUsd: 0.0001 })
      world.record("capped")
      expect(capped).toMatchObject({ outcome: { _tag: "Capped" }, usage: { inputTokens: 1000 } })
      const late = await world.turn("claude", {}, { limit: Duration.seconds(12) })
      expect(late).toMatchObject({ outcome: { _tag: "Failed", timedOut: true }, usage: { inputTokens: 1000 } })
    },
  )

  test("its own cap is no outage, and its cost is kept", async () => {
    const world = makeTurnWorld()
    world.client(`${prints("claude", "capped")}; exit 1`)
    expect(await world.turn("claude")).toMatchObject({ outcome: { _tag: "Capped" }, usage: { costUsd: 0.006 } })
  })

  test("denials reach the log and the question", async () => {
    const world = makeTurnWorld()
    world.client(prints("claude", "session"))
    const { outcome } = await world.turn("claude")
    expect(outcome).toMatchObject({
      question: "Feito. (o agente parou sem dizer se concluiu) (permissões negadas: Bash: node -p 6*7)",
    })
    expect(world.log()).toContain("permissão negada: Bash: node -p 6*7\n")
  })

  test("a limit brings the reset that it states", () => {
    const resetOf = (name: string) => {
      const lines = readFileSync(fixture("claude", name), "utf8").trimEnd().split("\n")
      const ending = lines.map(claude.reader(Date.now)).at(-1)?.ending
      return ending?._tag === "Outage" ? ending.failure.retryAt : undefined
    }
    const stated = /"resetsAt":(\d+)/.exec(readFileSync(fixture("claude", "usage-limit"), "utf8"))?.[1]
    expect(resetOf("usage-limit")).toBe(Number(stated) * 1000)
    expect(resetOf("spend-cap")).toBe(Date.UTC(2099, 0, 1))
  })
})

test("Codex's reset is read as local time, with or without a date", () => {
  const now = new Date(2027, 0, 1, 9).getTime()
  expect(resetIn("… or try again at 5:10 PM.", now)).toBe(new Date(2027, 0, 1, 17, 11).getTime())
  expect(resetIn("Try again at Jan 3rd, 2027 12:05 AM.", now)).toBe(new Date(2027, 0, 3, 0, 6).getTime())
  expect(resetIn("rate limit exceeded: Please try again in 1.5s.", now)).toBe(now + 2000)
  expect(resetIn("Try again later.", now)).toBeUndefined()
})

test("a project's arguments replace the default that they name, and cannot raise the budget", () => {
  const given = (...extra: string[]) => ({ cwd: "/app", writable: [], extra })
  expect(claude.args(given("--permission-mode=plan"))).not.toContain("acceptEdits")
  expect(codex.args(given("-s", "read-only"))).not.toContain("workspace-write")
  const cap = (own: string) => claude.args({ ...given("--max-budget-usd", own), budgetUsd: 2 }).slice(-2)
  expect([cap("9"), cap("1")]).toEqual([
    ["--max-budget-usd", "2"],
    ["--max-budget-usd", "1"],
  ])
})

test.each([
  ["claude", /--disallowedTools Read\(\/\/\S+\/orq\.env\)/],
  ["codex", /^(?!.*--sandbox).*\/orq\.env"="deny"/],
] as const)("%s is denied orq.env from when it holds a secret, which is masked from then on", async (kind, denial) => {
  const world = makeTurnWorld()
  world.client(`echo "$*" > ~/args; printf '{"motivo": "%s"}' "$(tail -1 ~/${envFile})" > "$ORQ_VEREDITO"`)
  writeFiles(world.home, { [envFile]: "ORQ_RESGATE_DIAS=30\n" })
  await world.turn(kind)
  expect(world.text("args")).not.toContain("orq.env")
  writeFiles(world.home, { [envFile]: "ORQ_RESGATE_DIAS=30\nAPI_TOKEN=tr0ub4dor\n" })
  expect((await world.turn(kind)).outcome).toMatchObject({ question: "API_TOKEN=[segredo]" })
  expect(world.text("args")).toMatch(denial)
})

test("a command's cost is the one in its verdict, and exit 75 is an outage", async () => {
  const world = makeTurnWorld()
  world.client(`echo '{"custo_usd": 0.42}' > "$ORQ_VEREDITO"; echo sem rede; exit 75`)
  expect(await world.turn("comando")).toMatchObject({
    outcome: { failure: { message: expect.stringMatching(/acusa o ambiente: sem rede$/) } },
    usage: { ...unknownUsage, costUsd: 0.42 },
  })
  world.client("true")
  expect(await world.turn("comando")).toMatchObject({ outcome: { _tag: "Concluded" }, usage: unknownUsage })
})

test("a person takes over a client's conversation, and a command has none", async () => {
  const world = makeTurnWorld()
  world.client("true")
  const argvOf = (kind: Kind | "comando") =>
    world.run(Effect.flatMap(Agents, ({ takeoverCommand }) => takeoverCommand({ kind, argv: [] }, "abc")))
  expect(await argvOf("claude")).toEqual([world.file("client"), "--resume", "abc"])
  expect(await argvOf("codex")).toEqual([world.file("client"), "resume", "abc"])
  expect(await argvOf("comando")).toBeUndefined()
})

const failedChecks = (world: TurnWorld, kind: Kind, env = {}, argv: string[] = []) =>
  world
    .run(Effect.flatMap(Agents, ({ check }) => check({ kind, argv }, { cwd: world.worktree, env })))
    .then((items) => items.filter(({ ok }) => !ok).map(({ name }) => name))

describe("the check", () => {
  const claudeOut = `echo '{"loggedIn": false}'; exit 1`
  const codexOut = `[ "$1" = sandbox ] || { echo 'Not logged in' >&2; exit 1; }`
  const noSandbox = `[ "$1" = login ] || { echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1; }`

  test.each<[string, Kind, string, object, string[], string[]]>([
    ["logged out", "claude", claudeOut, {}, [], ["login"]],
    ["a key", "claude", claudeOut, { ANTHROPIC_API_KEY: "k" }, [], []],
    ["a cloud provider", "claude", claudeOut, { CLAUDE_CODE_USE_BEDROCK: "1" }, [], []],
    ["a wrapper", "claude", "echo usage: wrapper; exit 2", {}, [], []],
    ["logged out", "codex", codexOut, {}, [], ["login"]],
    ["a key", "codex", codexOut, { CODEX_API_KEY: "k" }, [], []],
    ["a provider in the arguments", "codex", codexOut, {}, ["-c", "model_provider=local"], []],
    ["a wrapper", "codex", "echo unknown command >&2; exit 2", {}, [], []],
    ["no sandbox", "codex", noSandbox, {}, [], ["sandbox"]],
    ["no need of a sandbox", "codex", noSandbox, {}, ["--sandbox=danger-full-access"], []],
  ])("%s, for %s", async (_, kind, script, env, argv, failed) => {
    const world = makeTurnWorld()
    world.client(script)
    expect(await failedChecks(world, kind, env, argv)).toEqual(failed)
  })

  test("takes a provider from Codex's configuration, and misses a client that is not installed", async () => {
    const world = makeTurnWorld()
    expect(await failedChecks(world, "codex")).toEqual(["agente"])
    world.client(codexOut)
    mkdirSync(world.file(".codex"))
    writeFileSync(world.file(".codex/config.toml"), '# model_provider = "a"\nmodel_provider = "openai"\n')
    expect(await failedChecks(world, "codex")).toEqual(["login"])
    writeFileSync(world.file(".codex/config.toml"), 'model_provider = "azure"\n')
    expect(await failedChecks(world, "codex")).toEqual([])
  })
})
