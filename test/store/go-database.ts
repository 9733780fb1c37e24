import { mkdirSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import Sqlite from "better-sqlite3"
import { makeOrq, root } from "../support/orq.ts"

export const url = "https://github.com/acme/loja/pull/9"

const at = "2026-01-03T00:00:00Z"

/** The rows that a user of each version would have added, by the version that made them possible. */
const rows: Record<number, string> = {
  1: `
    INSERT INTO coordenador VALUES ('loja', 'w1:p1', NULL, 'zeta', '2026-01-01T00:00:00Z');
    INSERT INTO onda VALUES (1, 'loja', 'Noite', 'merge', 'livre', '2026-01-02T00:00:00Z', NULL);
    INSERT INTO us VALUES ('loja', 1, 1, 1, 'exec', 'w1:p2', NULL, NULL, 2, '${at}'),
      ('api', 2, 1, 2, 'wait', '', NULL, NULL, 1, '2026-01-02T00:00:00Z');
    INSERT INTO mr VALUES (1, 'loja', 1, '${url}', 'acme/loja', 9, 0, 'pronta', '${at}');
    INSERT INTO pendencia VALUES (7, 'loja', 1, 1, 'duvida', 'a < b?', NULL, 1, NULL, '${at}', NULL);
    INSERT INTO evento VALUES (1, '${at}', 'loja', 1, 'loja', 1, 'pend.add', '{"texto":"a \\u003c b?"}');`,
  4: "INSERT INTO banco_meta VALUES ('leitor_minimo', '4'), ('escritor_minimo', '4');",
  5: `
    UPDATE banco_meta SET valor = '5' WHERE chave = 'escritor_minimo';
    UPDATE pendencia SET detalhe = 'd', slug = 's', arquivo = '/s.md', arquivo_hash = 'h1', arquivo_alterado = 'h2',
      opcoes = '[{"id":1,"titulo":"Sim","descricao":"","recomendada":true}]', autor = 'a', resposta_opcao = 1,
      respondida_em = '2026-01-03T00:00:01Z', respondida_por = 'local', avisada_em = '2026-01-03T00:00:02Z',
      abertura_avisada_em = '2026-01-03T00:00:03Z', aviso_falhou_em = '2026-01-03T00:00:04Z', resposta_versao = 2;`,
  6: "UPDATE mr SET precondicao = 'depois da api';",
  7: "UPDATE us SET modelo = 'm', esforco = 'alto' WHERE ref = 1;",
  8: `INSERT INTO mensagem (onda_id, texto, enviada_por, enviada_em) VALUES (1, 'oi', 'local', '${at}');`,
  9: "UPDATE onda SET nome = 'noite';",
  10: "UPDATE us SET espera_motivo = 'sem acesso' WHERE ref = 2;",
  11: `
    INSERT INTO spec VALUES ('api', 2, 'specs/2', '${url}0', '${at}', '${at}');
    INSERT INTO evento (ts, onda_id, projeto, ref, tipo, detalhe) VALUES
      ('${at}', 1, 'api', 2, 'spec.registrar', '{"substituiu":false}'),
      ('${at}', 1, 'api', 2, 'spec.registrar', '{"substituiu":true}'),
      ('${at}', 1, 'loja', 1, 'spec.registrar', '{"substituiu":true}');`,
  12: `
    INSERT INTO spec_versao VALUES ('api', 2, 'abc', '${at}'), ('loja', 1, 'def', '${at}');
    INSERT INTO spec_arquivo VALUES ('api', 2, 'abc', 'specs/2/spec.md', 'pasta', 0, '# a', 3, 0);`,
  13: `
    UPDATE banco_meta SET valor = '13' WHERE chave = 'escritor_minimo';
    INSERT INTO spec_link (projeto, ref, hash, rotulo, criado_em) VALUES ('api', 2, 'h', 'cliente', '${at}');`,
}

/** A database as the Go orq leaves it at this version: its tables alone, and its spelling of every value. */
export function goDatabase(version: number, more = "", orq = makeOrq()) {
  mkdirSync(orq.stateDir)
  const database = new Sqlite(join(orq.stateDir, "central.db"))
  const folder = join(root, "migrations/central")
  const steps = readdirSync(folder)
    .slice(0, version)
    .map((name, index) => readFileSync(join(folder, name), "utf8") + (rows[index + 1] ?? ""))
  database.exec(`BEGIN; ${steps.join("\n")} PRAGMA user_version = ${version}; ${more}; COMMIT`)
  database.close()
  return orq
}

/** Every row of every table, by table. */
export function contentsOf(file: string) {
  const database = new Sqlite(file)
  const tables = database.prepare("SELECT name FROM sqlite_master WHERE type = 'table'").pluck().all()
  const contents = Object.fromEntries(tables.map((name) => [name, database.prepare(`SELECT * FROM ${name}`).all()]))
  database.close()
  return contents
}
