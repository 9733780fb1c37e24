import { createInterface } from "node:readline"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type * as Scope from "effect/Scope"
import { clients } from "../../../controllers/projects/propose.ts"
import type { Dialog } from "../../../controllers/projects/set-up.ts"
import { type OrqError, type Parsed, problem } from "../../../domain/errors.ts"
import { entryAsYaml, type WrittenEntry } from "../../../domain/projects/add-entry.ts"
import type { Argv } from "../../../domain/projects/projects.ts"
import { commandLine, parseCommandLine } from "../../../domain/projects/toolchains.ts"
import { printable } from "../../../domain/text.ts"
import { trackerNames } from "../../../domain/trackers/descriptors.ts"
import { Stdio, send } from "../../../system/stdio.ts"
import { toned } from "../../kit/doc.ts"
import type { Output } from "../../kit/output.ts"
import { oneOf } from "../../kit/values.ts"
import { checkTable } from "./check-view.ts"

const declined = (): OrqError => problem("recusado", "nada foi gravado")

/** Takes what was found. Off a terminal, stderr is kept for the error envelope. */
export const silentDialog = ({ mode, note }: Output): Dialog => ({
  review: (_, entry) => Effect.succeed(entry),
  acceptFailures: () => Effect.void,
  progress: (doing) => (mode === "text" ? note([toned("dim", doing)]) : Effect.void),
})

const parseCommand = (typed: string): Parsed<Argv | undefined> =>
  Either.right(typed === "-" ? undefined : parseCommandLine(typed))

const parseAgent = (typed: string): Parsed<WrittenEntry["agente"]> => {
  const client = clients.find((name) => name === typed)
  return Either.right(client ? { tipo: client } : { tipo: "comando", argv: parseCommandLine(typed) })
}

const parseAnswer =
  <const A extends string>(answers: ReadonlyArray<A>) =>
  (typed: string): Parsed<A> =>
    oneOf(answers).parse(typed.toLowerCase().charAt(0).replace("y", "s"))

/** Asks on stderr, and reads the answers from stdin. The end of the input declines. */
export const terminalDialog = ({ note }: Output): Effect.Effect<Dialog, never, Scope.Scope> =>
  Effect.gen(function* () {
    const streams = yield* Stdio
    const reader = yield* Effect.acquireRelease(
      Effect.sync(() => createInterface({ input: streams.stdin(), terminal: false })),
      (opened) => Effect.sync(() => opened.close()),
    )
    const lines = reader[Symbol.asyncIterator]()

    const ask = <A>(question: string, usual: string, parse: (typed: string) => Parsed<A>): Effect.Effect<A, OrqError> =>
      Effect.gen(function* () {
        yield* send(streams, "stderr", `${question} [${printable(usual)}] `)
        const line = yield* Effect.promise(() => lines.next())
        if (line.done) return yield* declined()
        return yield* Effect.catchAll(parse(line.value.trim() || usual), ({ message }) =>
          Effect.zipRight(note([toned("red", message)]), ask(question, usual, parse)),
        )
      })

    const askCommand = (name: string, argv: WrittenEntry["preparar"]): Effect.Effect<Argv | undefined, OrqError> =>
      ask(`${name} (- para nenhum)`, argv ? commandLine(argv.map(String)) : "-", parseCommand)

    const edit = (entry: WrittenEntry): Effect.Effect<WrittenEntry, OrqError> =>
      Effect.gen(function* () {
        const [trackers, deliveries] = [oneOf(["nenhum", ...trackerNames]), oneOf(["branch", "pr"])]
        return {
          ...entry,
          preparar: yield* askCommand("preparar", entry.preparar),
          verificar: yield* askCommand("verificar", entry.verificar),
          agente: yield* ask("agente (claude, codex ou um comando)", entry.agente.tipo, parseAgent),
          entrega: yield* ask(`entrega (${deliveries.placeholder})`, entry.entrega ?? "branch", deliveries.parse),
          tracker: yield* ask(`tracker (${trackers.placeholder})`, entry.tracker ?? "nenhum", trackers.parse),
        }
      })

    return {
      review: (slug, entry) =>
        Effect.gen(function* () {
          yield* note(entryAsYaml(slug, entry).split("\n"))
          const answer = yield* ask("Testar e gravar assim? (s)im, (n)ão, (e)ditar", "s", parseAnswer(["s", "n", "e"]))
          return answer === "s" ? entry : yield* answer === "e" ? edit(entry) : declined()
        }),
      acceptFailures: (items) =>
        Effect.gen(function* () {
          yield* note([checkTable(items.filter(({ ok }) => !ok))])
          const answer = yield* ask("Gravar mesmo assim? (s)im, (n)ão", "s", parseAnswer(["s", "n"]))
          if (answer === "n") return yield* declined()
        }),
      progress: (doing) => note([toned("dim", doing)]),
    }
  })
