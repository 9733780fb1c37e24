import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { renderUnicodeCompact } from "uqr"
import { type OrqError, problem } from "../../../domain/errors.ts"
import { key } from "../../../domain/schema.ts"
import { formatAddress, parseCentralAddress } from "../../../domain/web/address.ts"
import { loginPath } from "../../../domain/web/paths.ts"
import type { TokenKind } from "../../../domain/web/tokens.ts"
import { Database, write } from "../../../store/db/database.ts"
import { record } from "../../../store/waves/journal.ts"
import { detachDaemon } from "../../../system/detach.ts"
import { Settings } from "../../../system/settings.ts"
import { Stdio } from "../../../system/stdio.ts"
import { openBrowser } from "../../../system/web/browser.ts"
import { portRequest, serving } from "../../../system/web/files.ts"
import { issueToken, replaceKey } from "../../../system/web/login.ts"
import { command } from "../../kit/command.ts"
import { toned } from "../../kit/doc.ts"
import { toggle } from "../../kit/parameters.ts"

const usualAddress = "127.0.0.1:7717"

type Serving = NonNullable<Effect.Effect.Success<ReturnType<typeof serving.read>>>

/** Starts the daemon if none runs, and asks it for a port if it serves none. */
const ensureServing: Effect.Effect<Serving, OrqError, Settings | Database> = Effect.gen(function* () {
  const { value, stateDir: folder } = yield* Settings
  const stateDir = yield* folder
  const { pid } = yield* detachDaemon([])
  const answer = Effect.filterOrFail(
    serving.read(stateDir),
    (found): found is Serving => String(found?.pid) === pid,
    () =>
      problem("web_nao_abriu", `o daemon (pid ${pid}) não abriu a web`, "rode `orq daemon parar` e `orq web` de novo"),
  )
  const before = yield* portRequest.read(stateDir)
  const url = value("ORQ_WEB_URL") ?? before?.url ?? null
  const found = Either.getOrUndefined(yield* Effect.either(answer))
  if (found && (found.url !== null || url === (before?.url ?? null))) return found

  const named = Either.getOrUndefined(parseCentralAddress(value("ORQ_WEB") ?? "", undefined))
  const address = named?._tag === "Port" ? formatAddress(named) : (found?.port ?? before?.address ?? usualAddress)
  yield* portRequest.write(stateDir, { address, url })
  // The write is also what wakes the daemon.
  yield* write(record("web.ligar", {}))
  const served = yield* Effect.retry(answer, Schedule.upTo(Schedule.spaced("50 millis"), "15 seconds"))
  // The usual port may have been taken. A bookmark should outlive a restart all the same.
  yield* portRequest.write(stateDir, { address: served.port, url })
  return served
})

/** Black on white whatever the terminal's colours, or a camera may not read it. */
const qrCode = (url: string): string =>
  renderUnicodeCompact(url, { border: 2 }).replace(/^.+$/gm, (line) => `\x1b[97;40m${line}\x1b[0m`)

const Links = Schema.Struct({ url: Schema.String, localUrl: key("url_local", Schema.String) })
const Revoked = Schema.Struct({ revoked: key("revogado", Schema.Boolean) })

export const web = command({
  summary: "Põe a Central no ar, se preciso, e dá o link que faz o login de um navegador.",
  details:
    "O link vale por uma hora, e o login por 90 dias. Num terminal, abre o link e, com ORQ_WEB_URL, mostra um QR code.",
  example: "orq web",
  input: { revoke: toggle("revogar", "encerra todos os logins e invalida os links já dados") },
  services: Database.Default,
  run: ({ revoke }, { print, printRaw }) =>
    Effect.gen(function* () {
      const { stateDir } = yield* Database
      if (revoke) {
        yield* replaceKey(stateDir)
        // Open pages check their login on the next write.
        yield* Effect.ignore(write(record("web.revogar", {})))
        return yield* print(Revoked, { revoked: true }, () => ["todos os logins foram encerrados"])
      }
      const { env, value } = yield* Settings
      const { port, proxied, url: served } = yield* ensureServing
      const link = (base: string, kind: TokenKind): Effect.Effect<string, OrqError> =>
        Effect.map(issueToken(stateDir, kind), (token) => `${base}${loginPath}?t=${token}`)
      const localUrl = yield* link(`http://${port}`, "link")
      const base = (served ?? value("ORQ_WEB_URL"))?.replace(/\/+$/, "")
      const url = base === undefined ? localUrl : proxied ? `${base}/` : yield* link(base, "link")

      yield* print(Links, { url, localUrl }, () => [
        toned("cyan", url),
        url !== localUrl && ["nesta máquina: ", localUrl],
        toned("dim", "quem tiver o link entra, durante uma hora; `orq web --revogar` encerra todos os logins"),
      ])
      if (!(yield* Stdio).isTerminal("stdout")) return
      if (base !== undefined) yield* printRaw(`\n${qrCode(url)}\n`)
      yield* openBrowser(yield* link(`http://${port}`, "launch"), env)
    }),
})
