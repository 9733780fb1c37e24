import * as Either from "effect/Either"
import { invalid, type Parsed } from "../errors.ts"
import { byteLength, quoted } from "../text.ts"

export interface SocketAddress {
  readonly _tag: "Socket"
  readonly path: string
}

export interface PortAddress {
  readonly _tag: "Port"
  readonly host: string
  /** Zero lets the system choose. */
  readonly port: number
}

/** Where a server listens. Nothing but this machine can reach either kind. */
export type Address = SocketAddress | PortAddress

export const loopbackHosts = ["127.0.0.1", "localhost", "[::1]"]

const maxPathBytes = 100

const parseSocket = (path: string): Parsed<Address> => {
  if (!path.startsWith("/")) return invalid(`o socket ${quoted(path)} precisa de um caminho absoluto`)
  return byteLength(path) > maxPathBytes
    ? invalid(`o caminho do socket passa de ${maxPathBytes} bytes`)
    : Either.right({ _tag: "Socket", path })
}

const parsePort = (text: string): Parsed<Address> => {
  const [, host = "", port] = /^(.+):(\d{1,5})$/.exec(text.toLowerCase()) ?? []
  return loopbackHosts.includes(host) && Number(port) <= 65535
    ? Either.right({ _tag: "Port", host, port: Number(port) })
    : invalid(
        `${quoted(text)} não é um endereço desta máquina`,
        "use 127.0.0.1:<porta>, localhost:<porta>, [::1]:<porta> ou unix:<caminho absoluto>",
      )
}

/** `runtimeDir` is `$XDG_RUNTIME_DIR`, which holds the socket that `unix:` alone names. */
export const parseCentralAddress = (typed: string, runtimeDir: string | undefined): Parsed<Address> => {
  const text = typed.trim()
  if (text !== "unix:") return text.startsWith("unix:") ? parseSocket(text.slice("unix:".length)) : parsePort(text)
  return runtimeDir?.startsWith("/")
    ? parseSocket(`${runtimeDir.replace(/\/+$/, "")}/orq/web.sock`)
    : invalid("sem XDG_RUNTIME_DIR, `unix:` não tem um caminho padrão", "use unix:<caminho absoluto>")
}

/** It has no default path, and may be a bare one. */
export const parsePublicAddress = (typed: string): Parsed<Address> => {
  const text = typed.trim()
  return /^(unix:|\/)/.test(text) ? parseSocket(text.replace(/^unix:/, "")) : parsePort(text)
}

export const formatAddress = (address: Address): string =>
  address._tag === "Socket" ? `unix:${address.path}` : `${address.host}:${address.port}`

export const isSameAddress = (a: Address, b: Address): boolean =>
  a._tag === "Port" && b._tag === "Port" ? a.port === b.port && a.port !== 0 : formatAddress(a) === formatAddress(b)
