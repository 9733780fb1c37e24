import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { idsOfPane, movesBetween, type PaneMoves } from "../../domain/herdr/pane-moves.ts"
import type { HerdrSession, TokenHolders } from "../../domain/herdr/session.ts"
import type { Slot } from "../../domain/herdr/token-ownership.ts"
import { optionalKey, orNull } from "../../domain/schema.ts"
import { AgentStatus, type PaneView } from "../../domain/sources/observation.ts"
import { execute, now, type Query, remembered } from "../db/query.ts"
import { type Cached, cacheOf } from "../sources/cache.ts"

const byId = <A, I>(value: Schema.Schema<A, I>): Schema.Record$<typeof Schema.String, Schema.Schema<A, I>> =>
  Schema.Record({ key: Schema.String, value })

const tokens = Schema.optional(byId(Schema.String))

const label = optionalKey("rotulo", Schema.String)

const StoredSession = Schema.Struct({
  panes: byId(
    Schema.Struct({
      status: orNull(AgentStatus),
      agent: optionalKey("agente", Schema.String),
      name: optionalKey("nome", Schema.String),
      label,
      workspaceId: optionalKey("workspace_id", Schema.String),
      tokens,
      since: optionalKey("desde", Schema.String),
      /** When its agent was first seen to have stopped working. */
      workedUntil: optionalKey("trabalhou_ate", Schema.String),
      terminalId: optionalKey("terminal_id", Schema.String),
      statusVersion: optionalKey("versao_do_status", Schema.Number),
    }),
  ),
  workspaces: Schema.optional(Schema.NullOr(byId(Schema.Struct({ tokens, label })))),
  moves: optionalKey("movidos", byId(Schema.String)),
})
type StoredSession = typeof StoredSession.Type
type StoredPane = StoredSession["panes"][string]

export type CachedHerdr = Cached<StoredSession> | undefined

export const herdrCache = cacheOf("herdr", StoredSession)

/** The whole session is one row. */
export const sessionKey = ""

export const readHerdrCache: Query<CachedHerdr> = Effect.map(remembered(herdrCache.read([sessionKey])), (rows) =>
  rows.get(sessionKey),
)

const own = <A>(record: Readonly<Record<string, A>> | undefined, id: string): A | undefined =>
  record && Object.hasOwn(record, id) ? record[id] : undefined

const storedMoves = (stored: StoredSession | undefined): PaneMoves => new Map(Object.entries(stored?.moves ?? {}))

/** Every id that this pane is known to have had, this one included. */
export const knownIdsOf = (paneId: string): Query<ReadonlyArray<string>> =>
  Effect.map(readHerdrCache, (cached) => idsOfPane(storedMoves(cached?.value), paneId))

/** By pane. It tells one spell in a status from the next, even if nobody saw what lay between. */
export const readStatusVersions: Query<ReadonlyMap<string, number>> = Effect.map(
  readHerdrCache,
  (cached) => new Map(Object.entries(cached?.value?.panes ?? {}).map(([id, pane]) => [id, pane.statusVersion ?? 0])),
)

/** Every move up to this session. One that is older than the cache may show a move backwards, until the next. */
export const movesUpTo = ({ panes }: HerdrSession): Query<PaneMoves> =>
  Effect.map(readHerdrCache, (cached) =>
    movesBetween(new Map(Object.entries(cached?.value?.panes ?? {})), storedMoves(cached?.value), panes),
  )

export const paneView = (cached: CachedHerdr, paneId: string | null): PaneView | null => {
  if (!paneId) return null
  const movedTo = own(cached?.value?.moves, paneId) ?? null
  const pane = own(cached?.value?.panes, movedTo ?? paneId)
  const workspace = own(cached?.value?.workspaces ?? undefined, pane?.workspaceId ?? "")
  const names = [workspace?.label, pane?.label || pane?.name].filter(Boolean)
  return {
    status: pane ? (pane.status ?? "unknown") : cached?.value ? "ausente" : null,
    agent: pane?.agent ?? null,
    name: pane?.name ?? null,
    workspaceId: pane?.workspaceId ?? null,
    updatedAt: cached?.updatedAt ?? null,
    error: cached?.error ?? null,
    since: pane?.since ?? null,
    movedTo,
    reference: names.length > 0 ? `${names.join("/")} (${movedTo ?? paneId})` : null,
  }
}

const isAtWork = (pane: Pick<StoredPane, "status"> | undefined): boolean =>
  pane?.status === "working" || pane?.status === "blocked"

/** Whether the pane's agent was seen at work after this time. */
export const workedAfter = (cached: CachedHerdr, paneId: string, time: string): boolean => {
  const pane = own(cached?.value?.panes, paneId)
  return isAtWork(pane) ? (cached?.updatedAt ?? "") > time : (pane?.workedUntil ?? "") > time
}

export const tokenHolders = (stored: StoredSession): TokenHolders => ({
  panes: new Map(
    Object.entries(stored.panes).map(([id, pane]) => [
      id,
      { workspaceId: pane.workspaceId ?? "", status: pane.status ?? "unknown", tokens: pane.tokens ?? {} },
    ]),
  ),
  workspaces: new Map(Object.entries(stored.workspaces ?? {}).map(([id, { tokens = {} }]) => [id, { tokens }])),
  moves: storedMoves(stored),
})

/** Brings one token of the cached session up to date, so that its later loss shows as a change. */
export const noteShownToken = ({ kind, id, name }: Slot, shown: string | undefined): Query<void> => {
  const patch = JSON.stringify({ [`${kind}s`]: { [id]: { tokens: { [name]: shown ?? null } } } })
  return execute`
    UPDATE cache SET valor = json_patch(valor, ${patch})
    WHERE fonte = 'herdr' AND json_valid(valor) AND ${id} IN (SELECT key FROM json_each(valor, ${`$.${kind}s`}))`
}

const unlessEmpty = <A extends object>(record: A): A | undefined =>
  Object.keys(record).length > 0 ? record : undefined

export const storeHerdrSession = (session: HerdrSession): Query<void> =>
  Effect.gen(function* () {
    const previous = (yield* readHerdrCache)?.value
    const at = yield* now
    const moves = yield* movesUpTo(session)
    const sameTerminal = (terminalId: string | undefined): StoredPane | undefined =>
      Object.values(previous?.panes ?? {}).find((pane) => terminalId && pane.terminalId === terminalId)
    const panes = Array.from(
      session.panes.values(),
      ({ id, status, agent, name, label, workspaceId, tokens, terminalId, statusVersion }) => {
        const before = own(previous?.panes, id) ?? sameTerminal(terminalId)
        const since = (before?.status === status && before.agent === agent && before.since) || at
        const workedUntil = isAtWork(before) && !isAtWork({ status }) ? at : before?.workedUntil
        return [
          id,
          {
            status,
            agent,
            name,
            label,
            workspaceId,
            tokens: unlessEmpty(tokens),
            since,
            workedUntil,
            terminalId,
            statusVersion,
          },
        ] as const
      },
    )
    const workspaces = Array.from(
      session.workspaces.values(),
      ({ id, label, tokens }) => [id, { tokens: unlessEmpty(tokens), label }] as const,
    )
    yield* herdrCache.put(sessionKey, {
      panes: Object.fromEntries(panes),
      workspaces: Object.fromEntries(workspaces),
      moves: unlessEmpty(Object.fromEntries(moves)),
    })
  })
