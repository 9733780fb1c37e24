import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import type { Orq } from "../support/orq.ts"

export const body = `## Contexto
O frete usa dois bancos.

## Pergunta
Qual fica?

## O que fica bloqueado
A migration.

## Evidências
src/frete.ts

## Recomendação
Postgres.
`

export const decision = `---
tipo: decisao
titulo: Qual banco usar?
autor: tg-1_impl
opcoes:
  - id: 1
    titulo: Postgres
    descricao: Já está em produção
    recomendada: true
  - id: 5
    titulo: SQLite
---
${body}`

export const ofKind = (kind: string) => `---\ntipo: ${kind}\ntitulo: Posso?\nautor: tg-1_impl\n---\n${body}`

/** Writes a question file as a worker should, and gives the means to see what became of it. */
export function drop(orq: Orq, content: string | Uint8Array, name = "loja/TG-1/pendencias/banco") {
  const base = join(orq.home, "work", name)
  const textOf = (suffix: string) => (existsSync(base + suffix) ? readFileSync(base + suffix, "utf8") : undefined)
  mkdirSync(dirname(base), { recursive: true })
  writeFileSync(join(dirname(base), ".tmp"), content)
  renameSync(join(dirname(base), ".tmp"), `${base}.md`)
  return {
    base,
    path: `${base}.md`,
    receipt: () => JSON.parse(textOf(".registrada.json") ?? "null"),
    error: () => textOf(".erro.txt"),
  }
}

export const events = (orq: Orq, like: string) =>
  orq
    .sql("SELECT tipo AS evento, coordenador AS assinado, detalhe FROM evento WHERE tipo LIKE ? ORDER BY id", like)
    .map(({ detalhe, ...event }) => ({ ...event, ...JSON.parse(detalhe) }))
