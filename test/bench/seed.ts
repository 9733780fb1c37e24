import { join } from "node:path"
import Sqlite from "better-sqlite3"
import type { Orq } from "../support/orq.ts"

export const mergeRequestUrl = (ref: number) =>
  ref % 4 < 2
    ? `https://gitlab.test/loja/p${ref % 4}/-/merge_requests/${ref}`
    : `https://github.com/loja/p${ref % 4}/pull/${ref}`

interface Size {
  open: number
  closed?: number
  perWave?: number
  eventsEach?: number
}

/**
 * A Central in mid-flight, with the open stories first. Every story has a title and an MR in the cache, every fifth
 * depends on the one before, every tenth has a question, and the open ones are spread over all statuses.
 */
export async function seed(orq: Orq, { open, closed = 0, perWave = 200, eventsEach = 0 }: Size) {
  await orq.json("coord registrar loja --projeto loja")
  const database = new Sqlite(join(orq.stateDir, "central.db"))
  const at = `${new Date().toISOString().slice(0, 19)}Z`
  const statements = new Map<string, Sqlite.Statement>()
  const insert = (table: string, ...values: unknown[]) => {
    // The values fill a table's first columns. Those that later migrations added take their defaults.
    const columns = () =>
      database.prepare("SELECT name FROM pragma_table_info(?) LIMIT ?").pluck().all(table, values.length)
    const statement =
      statements.get(table) ?? database.prepare(`INSERT INTO ${table} (${columns()}) VALUES (${values.map(() => "?")})`)
    statements.set(table, statement).get(table)?.run(values)
  }
  const cache = (source: string, key: string, value: unknown) =>
    insert("cache", source, key, JSON.stringify(value), at, at, null, null, null)

  database.transaction(() => {
    for (const source of ["mr", "taiga"]) insert("ext_fonte", source, at, at)
    let wave = 0
    for (let ref = 1; ref <= open + closed; ref++) {
      const isOpen = ref <= open
      const position = ((ref - 1) % perWave) + 1
      if (position === 1) insert("onda", ++wave, "loja", `Onda ${wave}`, "mr-pronta", "livre", at, isOpen ? null : at)
      const status = isOpen ? ["wait", "done", "exec", "rev", "wait", "plan", "done"][ref % 7] : "done"
      const [url, state] = [mergeRequestUrl(ref), isOpen ? "aberta" : "mesclada"]
      insert("us", "loja", ref, wave, position, status, null, null, null, 2, at)
      insert("mr", null, "loja", ref, url, `loja/p${ref % 4}`, ref, 0, state, at)
      cache("mr", url, { estado: state, web_url: url, titulo: `MR ${ref}`, pipeline: "rodando", aprovacao: "pendente" })
      cache("taiga", `loja/${ref}`, { titulo: `História ${ref}`, status: "New", url: `https://taiga.test/us/${ref}` })
      if (position % 5 === 0) insert("dependencia", "loja", ref, "loja", ref - 1)
      if (ref % 10 === 0)
        insert("pendencia", null, "loja", ref, 1, "duvida", "Qual?", null, Number(isOpen), null, at, null)
      for (let n = 0; n < eventsEach; n++)
        insert("evento", null, at, "loja", wave, "loja", ref, "us.status", '{"status":"exec"}')
    }
  })()
  database.close()
}
