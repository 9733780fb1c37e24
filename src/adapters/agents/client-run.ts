import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type { AgentEnding, AgentResult } from "../../domain/motor/agent-result.ts"
import { unknownUsage } from "../../domain/motor/usage.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { describeEnding, type Ending, type Job, supervise } from "../../system/supervised.ts"
import type { AgentDialect, Invocation, Remark } from "./dialect.ts"

export interface ClientTurn<E> extends Omit<Job<E>, "stdin">, Omit<Invocation, "extra" | "conversation"> {
  readonly brief: string
  /** The conversation to continue, and what to say in it. If the client has lost it, the brief starts a new one. */
  readonly resume?: { readonly conversation: string; readonly prompt: string } | undefined
  readonly onConversation?: ((id: string) => Effect.Effect<void, E>) | undefined
  readonly onAction: (action: string) => void
}

/** How long a client may take to exit after its last event. */
const lingerGrace = "2 seconds"

/** An id goes back to the client as an argument. */
const isConversationId = (id: string): boolean => /^\w[\w.:-]{0,199}$/.test(id)

/** The result of an agent of which nothing is known but how it ended. */
export const bareResult = (ending: AgentEnding): AgentResult => ({
  ending,
  lastWords: undefined,
  denials: [],
  conversation: undefined,
  resumed: false,
  usage: unknownUsage,
})

export const endingOfExit = (exit: Ending): AgentEnding => {
  if (exit === "limit") return { _tag: "TimedOut" }
  return exit === 0 ? { _tag: "Finished" } : { _tag: "Failed", exit: describeEnding(exit) }
}

/** The client's last event decides. Its exit counts only if there was none, as with a script that prints no events. */
const endingOf = ({ ending, conversation }: Remark, exit: Ending): AgentEnding => {
  // A client that we interrupt at the limit reports that as an error.
  if (ending !== undefined && !(exit === "limit" && ending._tag === "Failed")) return ending
  return exit === 0 && conversation !== undefined
    ? { _tag: "Failed", exit: "saiu no meio do turno, sem dar o resultado" }
    : endingOfExit(exit)
}

const merge = (known: Remark, next: Remark): Remark => ({
  conversation: known.conversation ?? [next.conversation ?? ""].find(isConversationId),
  lastWords: next.lastWords ?? known.lastWords,
  denials: next.denials ?? known.denials,
  usage: next.usage ?? known.usage,
  // The error of a client that we stop during an outage would hide the outage.
  ending:
    known.ending?._tag === "Outage" && next.ending?._tag === "Failed" ? known.ending : (next.ending ?? known.ending),
  unusable: next.unusable || known.unusable,
})

/** Runs one turn of a coding agent's client. It fails only if the client cannot be started. */
export const runClient = <E>(
  path: string,
  dialect: AgentDialect,
  extra: ReadonlyArray<string>,
  turn: ClientTurn<E>,
): Effect.Effect<AgentResult, E | SourceFailure> =>
  Effect.gen(function* () {
    const { resume, onConversation } = turn
    const clock = yield* Clock.clockWith(Effect.succeed)
    const read = dialect.reader(() => clock.unsafeCurrentTimeMillis())
    const named = yield* Deferred.make<string | undefined>()
    const over = yield* Deferred.make<void>()
    let known: Remark = {}

    const onLine: Job<E>["onLine"] = (line, stream) => {
      const remark = read(line)
      known = merge(known, remark)
      if (remark.text) turn.onLine(remark.text, stream)
      if (remark.action) turn.onAction(remark.action)
      if (known.conversation) Deferred.unsafeDone(named, Exit.succeed(known.conversation))
      if (known.ending) Deferred.unsafeDone(over, Exit.void)
    }
    const running = supervise(
      [path, ...dialect.args({ ...turn, extra, conversation: resume?.conversation })],
      { ...turn, env: { ...turn.env, ...dialect.env }, stdin: resume?.prompt ?? turn.brief, onLine },
      // Claude reports what it has spent on SIGINT, and not on SIGTERM.
      { when: Effect.zipRight(Deferred.await(over), Effect.sleep(lingerGrace)), interruptFirst: true },
    ).pipe(Effect.ensuring(Deferred.succeed(named, undefined)))
    const naming = Effect.flatMap(Deferred.await(named), (id) => (id && onConversation?.(id)) || Effect.void)
    const exit = yield* Effect.zipLeft(running, naming, { concurrent: true })

    if (resume && known.unusable && known.ending?._tag !== "Finished" && exit !== "limit") {
      turn.onLine(`a conversa ${resume.conversation} não pode continuar; começando outra`, "stderr")
      return yield* runClient(path, dialect, extra, { ...turn, resume: undefined })
    }
    return {
      ending: endingOf(known, exit),
      lastWords: known.lastWords,
      denials: known.denials ?? [],
      conversation: known.conversation ?? resume?.conversation,
      resumed: resume !== undefined,
      usage: known.usage ?? unknownUsage,
    }
  })
