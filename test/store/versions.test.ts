import { mkdirSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import Sqlite from "better-sqlite3"
import { describe, expect, test } from "vitest"
import { parseMigration } from "../../src/domain/db/migration.ts"
import { extTrack } from "../../src/store/db/tracks.ts"
import { makeOrq, type Orq, root, withWave } from "../support/orq.ts"

const url = "https://github.com/acme/loja/pull/9"

/** A database as the Go orq leaves it at this version: its tables alone, and its spelling of every value. */
function goDatabase(version: number, more = "") {
  const orq = makeOrq()
  mkdirSync(orq.stateDir)
  const database = new Sqlite(join(orq.stateDir, "central.db"))
  const folder = join(root, "migrations/central")
  for (const name of readdirSync(folder).slice(0, version)) database.exec(readFileSync(join(folder, name), "utf8"))
  database.exec(`
    PRAGMA user_version = ${version};
    INSERT INTO coordenador VALUES ('loja', 'w1:p1', NULL, 'zeta', '2026-01-01T00:00:00Z');
    INSERT INTO onda VALUES (1, 'loja', 'Noite', 'merge', 'livre', '2026-01-02T00:00:00Z', NULL);
    INSERT INTO us VALUES ('loja', 1, 1, 1, 'exec', 'w1:p2', NULL, NULL, 2, '2026-01-03T00:00:00Z'),
      ('api', 2, 1, 2, 'wait', '', NULL, NULL, 1, '2026-01-02T00:00:00Z');
    INSERT INTO mr VALUES (1, 'loja', 1, '${url}', 'acme/loja', 9, 0, 'pronta', '2026-01-03T00:00:00Z');
    INSERT INTO pendencia VALUES (1, 'loja', 1, 1, 'duvida', 'a < b?', NULL, 1, NULL, '2026-01-03T00:00:00Z', NULL);
    INSERT INTO evento VALUES (1, '2026-01-03T00:00:00Z', 'loja', 1, 'loja', 1, 'pend.add', '{"texto":"a \\u003c b?"}');
    ${version >= 4 ? "INSERT INTO banco_meta VALUES ('leitor_minimo', '4'), ('escritor_minimo', '4');" : ""}
    ${more}`)
  database.close()
  return orq
}

const setMeta = (orq: Orq, values: Record<string, number>) => {
  for (const [name, value] of Object.entries(values))
    orq.sql("REPLACE INTO banco_meta VALUES (?, ?)", name, String(value))
}

describe("the Go orq's database", () => {
  test("opens with its cache and suspensions", async () => {
    const orq = goDatabase(
      4,
      `INSERT INTO cache (fonte, chave, valor, valor_em, consultado_em, erro_codigo, erro_mensagem, erro_em) VALUES
        ('herdr', '', '{"panes":{"w1:p2":{"status":"blocked","agente":"claude","workspace_id":"w1"}},"workspaces":{"w1":{}}}',
          '2026-01-03T00:00:00Z', '2026-01-03T00:00:00Z', NULL, NULL, NULL),
        ('mr', '${url}', '{"estado":"pronta","later":1}', '2026-01-03T00:00:00Z', '2026-01-04T00:00:00Z',
          'autenticacao', 'HTTP 401', '2026-01-04T00:00:00Z'),
        ('taiga', 'loja/1', '{"titulo":"Frete","status":"New","url":""}', '2026-01-03T00:00:00Z', '2026-01-03T00:00:00Z', NULL, NULL, NULL),
        ('taiga', 'api/2', 'not json', '2026-01-03T00:00:00Z', '2026-01-03T00:00:00Z', NULL, NULL, NULL);
      INSERT INTO suspensao VALUES ('gh', 'autenticacao', 'HTTP 401', '2026-01-04T00:00:00Z');`,
    )
    const { coordenadores, fontes } = await orq.json("snapshot")
    expect(coordenadores[0].herdr.status).toBe("ausente")
    expect(coordenadores[0].ondas[0].us).toMatchObject([
      {
        herdr: { status: "blocked", agente: "claude" },
        taiga: { titulo: "Frete" },
        mrs: [{ estado: "pronta", erro: { codigo: "autenticacao", classe: "autenticacao" } }],
        status_desde: "2026-01-03T00:00:00Z",
      },
      { herdr: null, taiga: { titulo: null, erro: null } },
    ])
    expect(fontes.mr.erro).toMatchObject({ mensagem: "gh suspenso: HTTP 401", em: "2026-01-04T00:00:00Z" })
    expect((await orq.json("diario"))[0].detalhe).toEqual({ texto: "a < b?" })
    expect((await orq.json("pend add 1 --tipo duvida x")).id).toBe("TG-1#P2")
  })

  test("at version 2 is migrated, with tones in order of first appearance and no event", async () => {
    const orq = goDatabase(2)
    expect((await orq.json("snapshot")).projetos.map((each) => each.projeto)).toEqual(["zeta", "api", "loja"])
    expect(await orq.json("diario")).toHaveLength(1)
    expect(orq.sql("PRAGMA user_version")).toEqual([{ user_version: 4 }])
  })

  test("at version 3 is migrated by a command of the small bundle too", async () => {
    expect((await goDatabase(3).json("us status 1 rev")).alterada).toBe(true)
  })

  test("at a later version is read without being touched, and never written", async () => {
    const orq = goDatabase(
      4,
      `PRAGMA user_version = 13; UPDATE banco_meta SET valor = '13' WHERE chave = 'escritor_minimo';
      ALTER TABLE onda ADD COLUMN nome TEXT; ALTER TABLE us ADD COLUMN modelo TEXT;
      ALTER TABLE pendencia ADD COLUMN avisada_em TEXT; ALTER TABLE pendencia ADD COLUMN detalhe TEXT;
      PRAGMA ignore_check_constraints = 1; UPDATE pendencia SET tipo = 'validacao'; UPDATE mr SET estado = 'na_fila';`,
    )
    const [story] = (await orq.json("snapshot")).coordenadores[0].ondas[0].us
    expect(story).toMatchObject({ pendencias: [{ tipo: "validacao" }], mrs: [{ estado: null }] })
    expect((await orq.json("onda proxima 1")).us.chave).toBe("api/2")
    for (const line of ["us status 1 rev", "atualizar", "coord registrar x"]) {
      expect(await orq.fails(line)).toMatchObject({
        exit: 4,
        code: "banco_somente_leitura",
        recovery: expect.stringContaining("upgrade"),
      })
    }
    expect((await orq.run("daemon")).exit).toBe(4)
    expect(orq.sql("SELECT name FROM sqlite_master WHERE name LIKE 'ext%'")).toEqual([])
  })
})

describe("our database", () => {
  test("keeps the Go orq's tables and versions, and adds only unlinked ext tables", async () => {
    const orq = await withWave()
    const columns = (table: string) =>
      orq
        .sql(`SELECT name FROM pragma_table_info('${table}')`)
        .map((column) => column.name)
        .join(" ")
    const tables = orq.sql("SELECT name FROM sqlite_master WHERE type = 'table'").map((table) => table.name)
    expect(
      Object.fromEntries(tables.filter((name) => !/^(ext|sqlite)_/.test(name)).map((name) => [name, columns(name)])),
    ).toEqual({
      coordenador: "nome pane_id workspace_id projeto_padrao registrado_em",
      onda: "id coordenador titulo autorizacao_ate ordem criada_em encerrada_em",
      us: "projeto ref onda_id posicao status pane_id papel rodada proxima_pendencia atualizado_em",
      dependencia: "projeto ref dep_projeto dep_ref",
      mr: "id projeto ref url projeto_path iid iac estado adicionada_em",
      pendencia: "id projeto ref numero tipo texto pane_origem aberta resposta aberta_em resolvida_em",
      evento: "id ts coordenador onda_id projeto ref tipo detalhe",
      cache: "fonte chave valor valor_em consultado_em erro_codigo erro_mensagem erro_em",
      suspensao: "ferramenta codigo mensagem desde",
      token_publicado: "alvo alvo_id nome valor publicado_em",
      projeto_tom: "projeto indice",
      banco_meta: "chave valor",
    })
    const ours = tables.filter((name) => name.startsWith("ext_"))
    expect(ours.flatMap((name) => orq.sql(`PRAGMA foreign_key_list(${name})`))).toEqual([])
    expect(orq.sql("PRAGMA user_version")).toEqual([{ user_version: 4 }])
    expect(Object.fromEntries(orq.sql("SELECT * FROM banco_meta").map(Object.values))).toMatchObject({
      leitor_minimo: "4",
      escritor_minimo: "4",
      ext_versao: String(extTrack.migrations.length),
    })
  })

  test.each([
    ["central", 6, { leitor_minimo: 4, escritor_minimo: 4 }, undefined, undefined],
    ["central", 6, { leitor_minimo: 5, escritor_minimo: 5 }, "versao_do_banco", "versao_do_banco"],
    ["central", 6, { leitor_minimo: Number.NaN }, "versao_do_banco", "versao_do_banco"],
    ["ext", 4, { ext_versao: 99 }, undefined, undefined],
    ["ext", 4, { ext_versao: 99, ext_escritor_minimo: 99 }, undefined, "banco_somente_leitura"],
    [
      "ext",
      4,
      { ext_versao: 99, ext_leitor_minimo: 99, ext_escritor_minimo: 99 },
      "versao_do_banco",
      "versao_do_banco",
    ],
  ])("ahead on the %s track (%i, %o) obeys its minimums", async (_, version, meta, onRead, onWrite) => {
    const orq = await withWave()
    orq.sql(`PRAGMA user_version = ${version}`)
    setMeta(orq, meta)
    const codeOf = async (line: string) => JSON.parse((await orq.run(line)).stderr || "{}").error?.code
    expect([await codeOf("onda ver"), await codeOf("us status 215 exec")]).toEqual([onRead, onWrite])
  })

  test("ends a running daemon with exit 4 when another program migrates it", async () => {
    const orq = await withWave()
    const daemon = await orq.daemon("--tick 1h")
    setMeta(orq, { escritor_minimo: 5 })
    orq.sql("PRAGMA user_version = 5")
    expect(await daemon.ended).toMatchObject({
      exit: 4,
      stderr: expect.stringContaining("orq daemon sai por erro (banco_somente_leitura)"),
    })
    expect(readFileSync(join(orq.stateDir, "daemon.lock"), "utf8")).toBe("")
  })
})

describe("a migration's directives", () => {
  test("default to its own number", () => {
    expect(parseMigration(7, "-- orq:leitor-minimo 4\nCREATE TABLE a (b);\nDROP TABLE a;\n")).toMatchObject({
      right: { minReader: 4, minWriter: 7, statements: ["CREATE TABLE a (b)", "DROP TABLE a"] },
    })
  })

  test.each(["leitor-minimo 8", "leitor-minimo 0", "leitor-minimo 4 -- why", "escritor-minimo 6"])(
    "refuse `%s`",
    (directive) => {
      expect(parseMigration(7, `-- orq:${directive}\n`)).toMatchObject({
        left: { message: expect.stringContaining("7") },
      })
    },
  )
})
