import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { Git } from "../../adapters/git/git.ts"
import type { OrqError } from "../../domain/errors.ts"
import { key, Strings } from "../../domain/schema.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { read, write } from "../../store/db/database.ts"
import { readAttempts } from "../../store/motor/attempts.ts"
import { switchMotor } from "../../store/motor/state.ts"
import { Caller } from "../../store/waves/caller.ts"
import { storiesAmong } from "../../store/waves/stories.ts"
import { onFile } from "../../system/files.ts"
import { Environment, Settings } from "../../system/settings.ts"
import { findTool } from "../../system/tools.ts"
import { reportOf, runMotor } from "./run.ts"
import { makeRun } from "./run-state.ts"
import { scopeOfList } from "./scope.ts"
import { motorServices } from "./services.ts"

export const ScenarioResult = Schema.Struct({
  name: key("nome", Schema.String),
  ok: Schema.Boolean,
  problems: key("problemas", Strings),
})
export type ScenarioResult = typeof ScenarioResult.Type

type Measure = "entregues" | "falhas" | "puladas" | "tentativas" | "em wait" | "chamadas ao op"

interface Scenario {
  readonly name: string
  readonly stories: number
  readonly mode: "A" | "B ligado" | "B desligado"
  /** Shell scripts that stand in for the two programs. */
  readonly op?: string
  readonly agent?: string
  readonly expected: Readonly<Record<Measure, number>>
  /** Part of the cause, if the run should abort. */
  readonly cause?: string
}

const works = 'echo "$ORQ_US" > entrega.txt'
const rateLimited = "echo '[ERROR] Too many requests. Your client has been rate-limited.' >&2; exit 1"
const nothing = { entregues: 0, falhas: 0, puladas: 0, tentativas: 0, "em wait": 0, "chamadas ao op": 1 }

const scenarios: ReadonlyArray<Scenario> = [
  {
    name: "uma fila sã é entregue com uma leitura do cofre",
    stories: 2,
    mode: "A",
    expected: { ...nothing, entregues: 2 },
  },
  {
    name: "o 1Password limitado aborta a fila na primeira chamada, sem tocar em nenhuma US",
    stories: 18,
    mode: "A",
    op: rateLimited,
    expected: { ...nothing, puladas: 18, "em wait": 18 },
    cause: "Your client has been rate-limited",
  },
  {
    name: "uma US que fala em API_KEY e rate-limit falha sozinha",
    stories: 3,
    mode: "A",
    agent: `[ "$ORQ_US" = teste/2 ] && { echo 'API_KEY rate-limit' >&2; exit 1; }; ${works}`,
    expected: { ...nothing, entregues: 2, falhas: 1, tentativas: 1, "em wait": 1 },
  },
  {
    name: "um agente que acusa o ambiente aborta a fila sem gastar tentativa",
    stories: 3,
    mode: "A",
    agent: "echo 'cota esgotada' >&2; exit 75",
    expected: { ...nothing, puladas: 3, "em wait": 3 },
    cause: "cota esgotada",
  },
  {
    name: "a mesma falha em três US seguidas aborta a fila, e as tentativas contam",
    stories: 5,
    mode: "A",
    agent: 'echo "$ORQ_US quebrou" >&2; exit 1',
    expected: { ...nothing, falhas: 3, tentativas: 3, puladas: 2, "em wait": 5 },
    cause: "a mesma falha",
  },
  {
    name: "no modo B, a falha sistêmica não gasta tentativa",
    stories: 2,
    mode: "B ligado",
    op: rateLimited,
    expected: { ...nothing, puladas: 1, "em wait": 2 },
    cause: "Too many requests",
  },
  {
    name: "desligado, o modo B não faz nada",
    stories: 2,
    mode: "B desligado",
    expected: { ...nothing, "em wait": 2, "chamadas ao op": 0 },
  },
]

const layOut = (
  home: string,
  { op = "printf segredo-de-teste", agent = works }: Scenario,
): Effect.Effect<void, OrqError | SourceFailure, Git> =>
  Effect.gen(function* () {
    const project = {
      repo: "clone",
      agente: { tipo: "comando", argv: ["/bin/sh", "-c", agent] },
      segredos: { CHAVE: "op://a/b/c" },
    }
    yield* onFile(home, () => {
      writeFileSync(join(home, "projetos.yaml"), JSON.stringify({ versao: 1, projetos: { teste: project } }))
      writeFileSync(join(home, "op"), `#!/bin/sh\nprintf . >> "$HOME/chamadas"\n${op}\n`, { mode: 0o700 })
      writeFileSync(join(home, ".gitconfig"), "[user]\nname = orq\nemail = orq@localhost\n")
    })
    const { output } = yield* Git
    yield* output(home, ["init", "--quiet", "--initial-branch=main", "origem"])
    yield* output(join(home, "origem"), ["commit", "--quiet", "--allow-empty", "--message=início"])
    yield* output(home, ["clone", "--quiet", "origem", "clone"])
  })

const play = (home: string, scenario: Scenario) =>
  Effect.gen(function* () {
    const { name, mode, expected, cause } = scenario
    yield* layOut(home, scenario)
    const refs = Arr.makeBy(scenario.stories, (index) => ({ project: "teste", ref: index + 1 }))
    const scope = yield* scopeOfList(refs, undefined, "mr-pronta")
    yield* write(switchMotor(mode === "B ligado"))
    const run = yield* makeRun(
      mode === "A" ? { scope, until: "settled" } : { scope: { _tag: "Released" }, until: "one" },
    )
    yield* runMotor(run)

    const report = yield* reportOf(run)
    const calls = join(home, "chamadas")
    const found: Record<string, number> = {
      entregues: report.delivered.length,
      falhas: report.failures.length,
      puladas: report.skipped.length,
      tentativas: (yield* read(readAttempts)).size,
      "em wait": (yield* read(storiesAmong(refs))).filter(({ status }) => status === "wait").length,
      "chamadas ao op": existsSync(calls) ? readFileSync(calls).length : 0,
    }
    const problems = Object.entries(expected)
      .filter(([measure, count]) => found[measure] !== count)
      .map(([measure, count]) => `${measure}: ${found[measure]}, e não ${count}`)
    const causeFits = cause === undefined ? !report.aborted : report.cause?.includes(cause)
    if (!causeFits) problems.push(`causa inesperada: ${report.cause ?? "nenhuma"}`)
    return { name, ok: problems.length === 0, problems }
  })

/** Each scenario runs the real motor, with real git and SQLite, in a home of its own. */
export const selfTest: Effect.Effect<
  ReadonlyArray<ScenarioResult>,
  OrqError | SourceFailure,
  Settings
> = Effect.forEach(scenarios, (scenario) =>
  Effect.gen(function* () {
    const settings = yield* Settings
    const home = yield* Effect.acquireRelease(
      onFile(tmpdir(), () => realpathSync(mkdtempSync(join(tmpdir(), "orq-self-test-")))),
      (folder) => Effect.sync(() => rmSync(folder, { recursive: true, force: true })),
    )
    const env = {
      HOME: home,
      PATH: settings.env.PATH,
      USER: settings.env.USER,
      GIT_CONFIG_NOSYSTEM: "1",
      ORQ_GIT_BIN: (yield* findTool(settings, "git")).path,
      ORQ_OP_BIN: join(home, "op"),
      ORQ_PROJETOS: join(home, "projetos.yaml"),
      ORQ_TMP_DIR: join(home, "tmp"),
    }
    return yield* play(home, scenario).pipe(
      Effect.provide(Layer.provide(Layer.fresh(motorServices), Layer.succeed(Environment, env))),
      Effect.provideService(Caller, {}),
    )
  }).pipe(Effect.scoped),
)
