import { writeFileSync } from "node:fs"
import { expect } from "vitest"
import { works } from "../motor/world.ts"
import { concludes, makeNight, waitsFor } from "../night/world.ts"
import { startSimulator } from "../support/herdr/index.ts"
import { started } from "../support/orq.ts"
import { addressIn } from "./http.ts"

const blocked = {
  estado: "bloqueado",
  motivo:
    "O cupom de `frete grátis` zera o frete, e o percentual incide só sobre os itens.\n\nOs dois cupons podem valer no mesmo pedido?",
  opcoes: [
    { titulo: "Só um cupom por pedido", descricao: "Vale o que der o maior desconto.", recomendada: true },
    { titulo: "Somar os dois", descricao: "Pede uma coluna nova em pedidos." },
  ],
  custo_usd: 0.31,
}

/** Story 3 asks before it works, 4 works until the test ends, and 2 is stacked on 1. */
const agent = `
case $n in
  3) grep -q "Resposta:" "$HOME/brief-3" || { cp "$HOME/blocked" "$ORQ_VEREDITO"; exit; } ;;
  4) printf 'Lendo src/checkout/pagamento.ts\\nEditando src/checkout/pix.ts\\nnpm test -- pix\\n  12 passaram, 0 falharam\\n'; ${waitsFor("never")} ;;
esac
${works}; ${concludes(0.42)}`

const spec = `# Exportar o relatório mensal

Quem administra uma conta baixa, em **CSV**, tudo o que foi publicado no mês. O [plano](plano.md) diz em que ordem.

## Critérios de aceite

- [x] O arquivo abre no Excel com os acentos certos
- [ ] Um mês sem publicações gera só o cabeçalho

| Coluna | Tipo | Exemplo |
|---|---|--:|
| \`publicado_em\` | data | 2026-03-01 |
| \`acessos\` | inteiro | 1.204 |

> Fora do escopo: agendar o envio por e-mail.
`

const titles = {
  "loja/1": "Calcular o frete pelo CEP",
  "loja/2": "Mostrar o frete no carrinho",
  "loja/3": "Aceitar cupom de desconto",
  "loja/4": "Pagar com Pix",
  "loja/5": "Enviar o comprovante por e-mail",
  "portal/215": "Exportar o relatório mensal",
  "portal/216":
    "Permitir que uma pessoa administradora transfira todas as publicações de uma conta encerrada para outra",
  "portal/217": "Corrigir a paginação da busca",
  "infra/40": "Subir o Postgres para a versão 17",
}

const mr = (number: number) => `https://gitlab.test/acme/app/-/merge_requests/${number}`

/** Three coordinators in mid-night: a motor at work and asking, a spec to validate, a failed pipeline, a stuck agent. */
export async function makeScene() {
  const herdr = await started(startSimulator())
  const night = await makeNight({ forge: "gitlab", agent, env: { ...herdr.env, ORQ_AVISOS: "0" } })
  const { forge, json, repo } = night
  writeFileSync(night.file("blocked"), JSON.stringify(blocked))
  const wave = async (coordinator: string, project: string, title: string, stories: string) => {
    await json(`coord registrar ${coordinator} --projeto ${project}`)
    await json(`--coord ${coordinator} onda criar`, [title], `--us ${stories}`)
  }
  await wave("motor", "loja", "Checkout mais rápido", "1,2,3,4,5 --depende 2:1 --depende 5:2 --depende 5:4")
  await wave("portal", "portal", "Relatórios e contas do portal de dados abertos", "215,216,217")
  await wave("plataforma", "infra", "Manutenção do trimestre", "40 --ate merge")
  for (const [key, title] of Object.entries(titles)) {
    night.sql("INSERT INTO ext_us (projeto, ref, titulo) VALUES (?, ?, ?)", ...key.split("/"), title)
  }
  await json("motor ligar")
  night.start("motor run")

  const branch = repo.addWorktree("spec")
  const head = branch.commit({ "docs/215/spec.md": spec, "docs/215/plano.md": "# Plano\n\n1. A consulta\n2. A tela\n" })
  branch.git("push", "--quiet", "origin", "spec")
  forge.put(mr(90), { head, sourceBranch: "spec", targetBranch: "main", title: "Spec do relatório mensal" })
  await json(`spec registrar portal/215 --mr ${mr(90)} --caminho docs/215`)
  await json("us status portal/215 plan")
  await json("pend add portal/215 --tipo validacao")

  const { paneId } = await herdr.createWorkspace("portal")
  await herdr.setAgent(paneId, "blocked", { name: "implementador" })
  await json(`us status portal/216 exec --pane ${paneId} --modelo opus`)
  const elsewhere = "https://gitlab.test/acme/portal/-/merge_requests/41"
  forge.put(elsewhere, { title: "Corrige a paginação" })
  forge.failPipeline(elsewhere, { name: "testes", log: "1 falhou" })
  await json(`mr add portal/217 ${elsewhere}`)
  await json("us status portal/217 rev")

  const daemon = await night.daemon("--web 127.0.0.1:0 --web-publico localhost:0")
  const { url } = await json("web")
  const asked = () => night.sql("SELECT 1 FROM pendencia WHERE ref = 3").length
  await expect.poll(() => [asked(), night.mrsOf(2).length], { timeout: 80_000, interval: 250 }).toEqual([1, 1])
  return { ...night, daemon, url, paneId, publicBase: `http://${addressIn(daemon.output.stderr, "links públicos")}` }
}
