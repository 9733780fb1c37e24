import { writeFileSync } from "node:fs"
import { expect, test } from "vitest"
import { makeWorld, works } from "../motor/world.ts"

const context = "O frete lê de dois bancos, e os dois divergem. ".repeat(10).trim()
const verdict = {
  estado: "bloqueado",
  motivo: `${context}\n\nQual banco fica? Sigo com o que for escolhido.`,
  opcoes: [
    { titulo: "Postgres", recomendada: true },
    { titulo: "SQLite", descricao: "um arquivo só" },
  ],
}

/** Enough of Claude Code: it blocks on its first turn, and keeps each turn's arguments and prompt. */
const claude = `#!/bin/sh
case "$*" in *--version*) echo "2.1.0 (Claude Code)"; exit;; *auth*status*) echo '{"loggedIn":true}'; exit;; esac
[ -e "$HOME/turn" ] && first= || first=1
{ echo "$@"; cat; } > "$HOME/turn"
if [ $first ]; then cp "$HOME/verdict" "$ORQ_VEREDITO"; else ${works}; echo '{"estado":"concluido"}' > "$ORQ_VEREDITO"; fi
echo '{"type":"system","subtype":"init","session_id":"s-1"}'
echo '{"type":"result","subtype":"success","is_error":false,"result":"ok","session_id":"s-1"}'
`

test("the agent's options become the question's, and answering resumes its conversation", async () => {
  const world = makeWorld({ project: { agente: { tipo: "claude" } } })
  writeFileSync(world.file("verdict"), JSON.stringify(verdict))
  writeFileSync(world.file("claude"), claude, { mode: 0o755 })
  const motor = () => world.with({ ORQ_CLAUDE_BIN: world.file("claude") }).run("motor run --issues 1")
  await world.wave("1")
  world.describe(1, "Frete")
  await motor()
  expect(await world.json("pend ver loja/1#P1")).toMatchObject({
    tipo: "decisao",
    texto: "Qual banco fica?",
    detalhe: `${verdict.motivo}\n`,
    opcoes: [{ id: 1, titulo: "Postgres", recomendada: true }, { id: 2 }],
  })

  await world.json("pend responder loja/1#P1", ["nenhum dos dois"])
  await world.json("pend responder loja/1#P1 --opcao 2", ["e apague o outro"])
  expect(await motor()).toMatchObject({ exit: 0 })
  const answer = "Resposta: opção 2 (SQLite): um arquivo só\n\ne apague o outro"
  expect(world.text("turn")).toContain("--resume s-1")
  expect(world.text("turn")).toContain(answer)
  expect(await world.json("pend ver loja/1#P1")).toMatchObject({ estado: "resolvida", resposta_opcao: 2 })

  world.configure({ agente: { tipo: "comando", argv: ["~/agent.sh"] } })
  world.setAgent('cat > "$HOME/brief"; echo more > more.txt')
  await world.json("us refazer loja/1 mais")
  await motor()
  expect(world.text("brief")).toContain(`${verdict.motivo}\n\n${answer}`)
})
