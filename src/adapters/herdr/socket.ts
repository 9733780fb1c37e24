import { existsSync, statSync } from "node:fs"
import { connect, type Socket } from "node:net"
import { join } from "node:path"
import * as NodeStream from "@effect/platform-node/NodeStream"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { messageOf } from "../../domain/errors.ts"
import { failure, type SourceFailure, unreadable } from "../../domain/sources/source-failure.ts"
import { replaceable } from "../../system/replaceable.ts"
import { type HostSettings, Settings } from "../../system/settings.ts"

const maxLineBytes = 64 * 1024 * 1024

const socketPathOf = ({ env, herdrDir }: HostSettings): string | undefined => {
  const session = env.HERDR_SESSION && env.HERDR_SESSION !== "default" ? `sessions/${env.HERDR_SESSION}` : "."
  return env.HERDR_SOCKET_PATH || (herdrDir && join(herdrDir, session, "herdr.sock"))
}

/** Changes when Herdr restarts, since each server makes its socket file anew. Empty while there is none. */
export const serverIdentity = (settings: HostSettings): Effect.Effect<string> =>
  Effect.try(() => statSync(socketPathOf(settings) ?? "")).pipe(
    Effect.match({ onSuccess: ({ ino, mtimeMs }) => `${ino} ${mtimeMs}`, onFailure: () => "" }),
  )

const bounded = <E>(chunks: Stream.Stream<Uint8Array, E>): Stream.Stream<Uint8Array, E | SourceFailure> =>
  Stream.mapAccumEffect(chunks, 0, (length, chunk) =>
    length > maxLineBytes
      ? unreadable("a resposta do Herdr passa do limite de 64 MiB")
      : Effect.succeed([chunk.includes(0x0a) ? 0 : length + chunk.length, chunk] as const),
  )

/** Herdr's API socket, as lines of text. Each connection carries one request. */
export class HerdrSocket extends Effect.Service<HerdrSocket>()("HerdrSocket", {
  effect: Effect.map(Settings, (settings) => {
    const path = socketPathOf(settings)
    const down = (cause: string): SourceFailure => failure("indisponivel", `o Herdr não responde em ${path}: ${cause}`)

    const open = (socketPath: string, request: string): Socket => {
      const socket = connect(socketPath)
      // Never `end`: Herdr takes a half-closed connection for a client that left.
      socket.write(`${request}\n`)
      return socket
    }

    /** Sends the line, and streams the lines that come back until Herdr closes the connection. */
    const exchange = (request: string): Stream.Stream<string, SourceFailure> =>
      path === undefined
        ? Stream.fail(failure("indisponivel", "sem HOME nem HERDR_SOCKET_PATH, não há um socket do Herdr"))
        : NodeStream.fromReadable(
            () => open(path, request),
            (error) => down(messageOf(error)),
          ).pipe(bounded, Stream.decodeText(), Stream.splitLines)

    return { exchange, exists: Effect.sync(() => path !== undefined && existsSync(path)) }
  }),
  dependencies: [Settings.Default],
}) {
  static override readonly DefaultWithoutDependencies = replaceable(this, super.DefaultWithoutDependencies)
}
