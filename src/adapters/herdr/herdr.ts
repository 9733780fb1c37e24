import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import type { HerdrSession } from "../../domain/herdr/session.ts"
import type { Slot } from "../../domain/herdr/token-ownership.ts"
import { failure, type SourceFailure, timedOut } from "../../domain/sources/source-failure.ts"
import { formatDuration } from "../../domain/time.ts"
import { describeExit } from "../../system/process.ts"
import { Tools } from "../../system/tools.ts"
import { parseEnvelope, readResult, refusalIn } from "./reply.ts"
import { SnapshotResult, sessionOf } from "./session.ts"
import { HerdrSocket } from "./socket.ts"

export type Params = Readonly<Record<string, unknown>>

const patience = Duration.seconds(10)

/** A pane can vanish under any of the last four without a `pane.closed`. */
const lifecycle = [
  "pane.created",
  "pane.agent_detected",
  "pane.closed",
  "pane.exited",
  "pane.moved",
  "tab.closed",
  "workspace.closed",
]

const requestLine = (method: string, params: Params): string => JSON.stringify({ id: "orq", method, params })

/** Herdr through its socket. Without a socket file, the few calls that have a CLI form go through the binary. */
export class Herdr extends Effect.Service<Herdr>()("Herdr", {
  effect: Effect.gen(function* () {
    const socket = yield* HerdrSocket
    const tools = yield* Tools

    /** One socket call. A refusal's `reason` is Herdr's own code. */
    const request = <A, I>(
      method: string,
      params: Params,
      result: Schema.Schema<A, I>,
    ): Effect.Effect<A, SourceFailure> =>
      Stream.runHead(socket.exchange(requestLine(method, params))).pipe(
        Effect.timeoutFail({
          duration: patience,
          onTimeout: () => timedOut(`o Herdr não respondeu a ${method} em ${formatDuration(patience)}`),
        }),
        Effect.flatMap((line) =>
          Option.isSome(line)
            ? readResult(line.value, result)
            : failure("indisponivel", `o Herdr fechou a conexão sem responder a ${method}`),
        ),
      )

    /** Runs the binary, and gives what it printed. */
    const run = (args: ReadonlyArray<string>): Effect.Effect<string, SourceFailure> =>
      Effect.flatMap(tools.run("herdr", args, { timeout: patience }), (result) => {
        if (result.exitCode === 0) return Effect.succeed(result.stdout)
        const envelope = Option.getOrUndefined(parseEnvelope(result.stderr.trim() || result.stdout))
        return (envelope && refusalIn(envelope)) ?? failure("indisponivel", describeExit("herdr", result))
      })

    const command = (method: string, params: Params, args: ReadonlyArray<string>): Effect.Effect<void, SourceFailure> =>
      Effect.flatMap(socket.exists, (exists) =>
        Effect.asVoid(exists ? request(method, params, Schema.Unknown) : run(args)),
      )

    const session: Effect.Effect<HerdrSession, SourceFailure> = socket.exists.pipe(
      Effect.flatMap((exists) =>
        exists
          ? request("session.snapshot", {}, SnapshotResult)
          : Effect.flatMap(run(["api", "snapshot"]), (output) => readResult(output, SnapshotResult)),
      ),
      Effect.map(sessionOf),
    )

    /** A null value clears the token. */
    const setToken = ({ kind, id, name }: Slot, value: string | null): Effect.Effect<void, SourceFailure> =>
      command(`${kind}.report_metadata`, { [`${kind}_id`]: id, source: "orq", tokens: { [name]: value } }, [
        ...[kind, "report-metadata", id, "--source", "orq"],
        ...(value === null ? ["--clear-token", name] : ["--token", `${name}=${value}`]),
      ])

    /**
     * Emits once Herdr accepts the subscription, then on each event that may concern these panes. It fails with
     * `pane_not_found` if any of them is gone, and with `events_lost` if we fall behind.
     */
    const events = (paneIds: ReadonlyArray<string>): Stream.Stream<"subscribed" | "event", SourceFailure> => {
      const subscriptions = [
        ...lifecycle.map((type) => ({ type })),
        ...paneIds.map((pane_id) => ({ type: "pane.agent_status_changed", pane_id })),
      ]
      return socket.exchange(requestLine("events.subscribe", { subscriptions })).pipe(
        Stream.filterMap(parseEnvelope),
        Stream.mapEffect((envelope) => refusalIn(envelope) ?? Effect.succeed(envelope.event ? "event" : "subscribed")),
      )
    }

    return {
      request,
      run,
      session,
      setToken,
      events,
      /** The socket focuses any pane; the binary only one that hosts an agent, and by its present id. */
      focus: (paneId: string): Effect.Effect<void, SourceFailure> =>
        command("pane.focus", { pane_id: paneId }, ["agent", "focus", paneId]),
      renamePane: (paneId: string, label: string): Effect.Effect<void, SourceFailure> =>
        command("pane.rename", { pane_id: paneId, label }, ["pane", "rename", paneId, label]),
      renameAgent: (paneId: string, name: string): Effect.Effect<void, SourceFailure> =>
        command("agent.rename", { target: paneId, name }, ["agent", "rename", paneId, name]),
      closePane: (paneId: string): Effect.Effect<void, SourceFailure> =>
        command("pane.close", { pane_id: paneId }, ["pane", "close", paneId]),
    }
  }),
  dependencies: [HerdrSocket.Default, Tools.Default],
}) {}
