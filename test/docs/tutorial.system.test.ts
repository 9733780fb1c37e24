import { existsSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { makeRepo } from "../support/git.ts"
import { makeOrq } from "../support/orq.ts"
import { blocksOf, shell } from "./pages.ts"

/** Stands for Claude Code. Story 13 asks first, and then writes down the address that it was given. */
const claude = `#!/bin/sh
[ -n "$ORQ_VEREDITO" ] || exit 0
prompt=$(cat)
verdict='{"estado": "concluido", "resumo": "Feito."}'
case "$ORQ_US $ORQ_CAUSA" in
  "loja/1 "*) echo "Run the tests." >> README.md ;;
  "loja/11 "*) echo "A guide." > CONTRIBUTING.md ;;
  "loja/12 "*) ls CONTRIBUTING.md >> README.md ;;
  "loja/13 inicial") verdict='{"estado": "bloqueado", "motivo": "Which address?"}' ;;
  "loja/13 "*) echo "$prompt" | grep -o -m 1 'security@example.com' > SECURITY.md ;;
esac
echo "$verdict" > "$ORQ_VEREDITO"
echo '{"type": "result", "subtype": "success", "session_id": "s", "total_cost_usd": 0.1}'
`

/** The page's commands, less the install, which test/install covers. */
const commandsOf = (page: string) => blocksOf(page).filter((block) => !block.startsWith("npm ci"))

/** Someone with an agent and a clone, who has never run orq. */
function newcomer() {
  const bare = makeOrq()
  const orq = bare.with({ ORQ_CLAUDE_BIN: join(bare.home, "claude") })
  writeFileSync(join(orq.home, "claude"), claude, { mode: 0o755 })
  const repo = makeRepo({ dir: orq.home })
  onTestFinished(async () => {
    await orq.run("motor parar")
    await orq.run("daemon parar")
  })
  return { orq, repo, type: shell(orq, repo.path) }
}

test("the README's commands deliver a story", async () => {
  const { repo, type } = newcomer()
  const { stdout } = await type(commandsOf("README.md").join("\n"))
  expect(repo.origin.git("show", "orq/loja-1:README.md")).toBe("app\nRun the tests.")
  expect(stdout).toMatch(/"ordem_de_merge": \[\s*"loja\/1"\s*\]/)
})

test("the tutorial goes from a bare clone to a merged and cleaned wave", { timeout: 240_000 }, async () => {
  const { orq, repo, type } = newcomer()
  const commands = commandsOf("docs/tutorial.md")
  const { stdout } = await type(commands.slice(0, -1).join("\n"))
  expect(stdout).toContain("depende de loja/11")
  expect(stdout).toContain("Which address?")
  expect(stdout).toMatch(/"ordem_de_merge": \[[^\]]*"loja\/11"[^\]]*"loja\/12"/)
  expect(repo.origin.git("show", "main:README.md")).toBe("app\nCONTRIBUTING.md")
  expect(repo.origin.git("show", "main:SECURITY.md")).toBe("security@example.com")

  await expect.poll(() => orq.json("onda list --abertas"), { interval: 500, timeout: 90_000 }).toEqual([])
  const afterwards = await type(commands.slice(-1).join())
  expect(afterwards.stdout).toContain("limpar.removido")
  expect(afterwards.stdout).toContain("refs/orq/resgate/")
  expect(repo.origin.git("branch", "--format=%(refname:short)")).toBe("main")
  expect(existsSync(join(orq.home, "work/loja/worktrees/TG-11"))).toBe(false)
  await expect.poll(() => orq.json("snapshot"), { interval: 500 }).toMatchObject({ motor: { estado: "parado" } })
})

test("the Portuguese quick start has the tutorial's commands and wave", () => {
  const lessProse = (page: string) =>
    commandsOf(page).map((block) => block.replace(/ +# .*|(?<=titulo|descricao): .*|END|FIM/g, ""))
  expect(lessProse("docs/inicio-rapido.md")).toEqual(lessProse("docs/tutorial.md"))
})
