import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { parseMigration } from "../../src/domain/db/migration.ts"
import { extTrack } from "../../src/store/db/migration-tracks.ts"
import { type Orq, withWave } from "../support/orq.ts"
import { goDatabase, url } from "./go-database.ts"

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
    expect(orq.sql("PRAGMA user_version")).toEqual([{ user_version: 13 }])
  })

  test("at version 3 is migrated by a command of the small bundle too", async () => {
    expect((await goDatabase(3).json("us status 1 rev")).alterada).toBe(true)
  })

  test("at a later version is read without being touched, and never written", async () => {
    const orq = goDatabase(
      13,
      `PRAGMA user_version = 14; UPDATE banco_meta SET valor = '14' WHERE chave = 'escritor_minimo';
      PRAGMA ignore_check_constraints = 1; UPDATE pendencia SET tipo = 'enquete'; UPDATE mr SET estado = 'na_fila';`,
    )
    const [story] = (await orq.json("snapshot")).coordenadores[0].ondas[0].us
    expect(story).toMatchObject({ pendencias: [{ tipo: "enquete" }], mrs: [{ estado: null }] })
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
      onda: "id coordenador titulo autorizacao_ate ordem criada_em encerrada_em nome",
      us: "projeto ref onda_id posicao status pane_id papel rodada proxima_pendencia atualizado_em modelo esforco espera_motivo",
      dependencia: "projeto ref dep_projeto dep_ref",
      mr: "id projeto ref url projeto_path iid iac estado adicionada_em precondicao",
      pendencia:
        "id projeto ref numero tipo texto pane_origem aberta resposta aberta_em resolvida_em detalhe opcoes slug arquivo arquivo_hash arquivo_alterado autor resposta_opcao respondida_em respondida_por avisada_em abertura_avisada_em aviso_falhou_em resposta_versao sha_validacao",
      evento: "id ts coordenador onda_id projeto ref tipo detalhe",
      cache: "fonte chave valor valor_em consultado_em erro_codigo erro_mensagem erro_em",
      suspensao: "ferramenta codigo mensagem desde",
      token_publicado: "alvo alvo_id nome valor publicado_em",
      projeto_tom: "projeto indice",
      banco_meta: "chave valor",
      mensagem:
        "id onda_id texto enviada_por enviada_em avisada_em aviso_falhou_em resposta respondida_por respondida_em",
      spec: "projeto ref caminho mr_url registrada_em atualizada_em versao",
      spec_conferencia: "projeto ref valor valor_em consultado_em erro_codigo erro_mensagem erro_em",
      spec_versao: "projeto ref sha lida_em caminho mr_url",
      spec_arquivo: "projeto ref sha caminho papel ordem conteudo tamanho grande_demais",
      spec_leitura: "projeto ref sha consultado_em erro_codigo erro_mensagem erro_em",
      spec_link: "id projeto ref hash rotulo criado_em expira_em revogado_em ultimo_acesso acessos",
    })
    const ours = tables.filter((name) => name.startsWith("ext_"))
    expect(ours.flatMap((name) => orq.sql(`PRAGMA foreign_key_list(${name})`))).toEqual([])
    expect(orq.sql("PRAGMA user_version")).toEqual([{ user_version: 13 }])
    expect(Object.fromEntries(orq.sql("SELECT * FROM banco_meta").map(Object.values))).toMatchObject({
      leitor_minimo: "4",
      escritor_minimo: "13",
      ext_versao: String(extTrack.migrations.length),
    })
  })

  test.each([
    ["central", 15, { leitor_minimo: 4, escritor_minimo: 4 }, undefined, undefined],
    ["central", 15, { leitor_minimo: 14, escritor_minimo: 14 }, "versao_do_banco", "versao_do_banco"],
    ["central", 15, { leitor_minimo: Number.NaN }, "versao_do_banco", "versao_do_banco"],
    ["ext", 13, { ext_versao: 99 }, undefined, undefined],
    ["ext", 13, { ext_versao: 99, ext_escritor_minimo: 99 }, undefined, "banco_somente_leitura"],
    [
      "ext",
      13,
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
    setMeta(orq, { escritor_minimo: 14 })
    orq.sql("PRAGMA user_version = 14")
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
