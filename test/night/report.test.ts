import { expect, test } from "vitest"
import { makeWorld } from "../motor/world.ts"

const agent = `case $ORQ_US in
  loja/2) exit 9 ;;
  loja/1) printf '%s' '{"estado":"concluido","resumo":"## Resumo\\n**Soma** o frete. Closes #3\\u001b[2J","custo_usd":1.5}' > "$ORQ_VEREDITO" ;;
esac; echo "$ORQ_US" > shared.txt`

test("the report tells the night as text, JSON and Markdown", async () => {
  const world = makeWorld({ agent, project: { paralelo: 4 } })
  expect(await world.json("relatorio")).toMatchObject({ ondas: [], entregues: [], custo_usd: 0 })
  await world.wave("4,1,2,3", "--depende 3:2 --depende 4:1")
  world.describe(1, "Frete <b>*grátis*</b>")
  await world.motor("--onda 1")
  expect((await world.run("motor status --output text")).stdout).not.toContain("desligado")
  expect((await world.run("us ver 1 --output text")).stdout).toMatch(/1 turno .*US\$ 1,50.*Soma o frete/s)
  expect((await world.run("msg enviar 1 oi --output text")).stdout).toContain("orq us refazer")

  expect(await world.json("relatorio")).toMatchObject({
    ordem_de_merge: ["loja/1", "loja/4"],
    entregues: [
      { us: "loja/1", branch: "orq/loja-1", custo_usd: 1.5 },
      { us: "loja/4", depois_de: ["loja/1"], custo_usd: null },
    ],
    falhas: [{ us: "loja/2", motivo: expect.stringContaining("9"), comando: "orq motor run --issues loja/2" }],
    aguardando: [{ us: "loja/3", motivo: expect.stringContaining("depende de loja/2") }],
    custo_usd: 1.5,
    turnos_sem_custo: 2,
  })
  const { stdout: text } = await world.run("relatorio --output text")
  expect(text).toMatch(/ao menos US\$ 1,50.* 1\. loja\/1 .*Soma o frete.* 2\. loja\/4 .*custo desconhecido/s)
  const { stdout: markdown } = await world.run("relatorio --markdown")
  expect(markdown).toContain("1. **loja/1** Frete \\<b\\>\\*grátis\\*\\</b\\>")
  expect(markdown).not.toContain("Closes #3")
  expect(text + markdown).not.toContain("\u001b")

  expect(await world.json("atencao")).toContainEqual(
    expect.objectContaining({ us: "loja/4", mensagem: expect.stringContaining("depois de loja/1") }),
  )

  expect((await world.json("explicar loja/4")).motivos).toMatchObject([
    {
      mensagem: expect.stringContaining("depois de loja/1"),
      comando: expect.stringMatching(/^git -C \/.* diff origin\/orq\/loja-1\.\.\.origin\/orq\/loja-4$/),
    },
  ])

  world.repo.merge("orq/loja-1", "squash")
  await world.json("atualizar --fonte mr")
  expect(await world.json("relatorio")).toMatchObject({
    ordem_de_merge: ["loja/4"],
    aguardando: [{ us: "loja/4", comando: "orq motor run --onda 1" }, { us: "loja/3" }],
  })

  expect((await world.run("relatorio --markdown")).stdout).toContain(
    "2 entregues (1 com algo a resolver), 1 falha, 1 aguardando",
  )
  expect((await world.run("atualizar --output text")).stdout).not.toContain("taiga")

  expect(world.conditions("loja/4")).toEqual([])

  expect(await world.json("relatorio --desde 2999-01-01")).toMatchObject({ ondas: [] })
  expect(await world.fails("relatorio --onda 9")).toMatchObject({ exit: 5 })
})

test("the report follows a delivered story into another wave", async () => {
  const world = makeWorld({ agent })
  await world.motor("--issues loja/1")
  await world.json("us cancelar loja/1")
  await world.json("coord registrar ana")
  await world.json("--coord ana onda criar Frete --us loja/1")
  await world.motor("--issues loja/3")

  expect(await world.json("relatorio")).toMatchObject({ ordem_de_merge: ["loja/1", "loja/3"], custo_usd: 1.5 })
})

test("a coordinator's story in a declared project is offered to the motor too", async () => {
  const world = makeWorld({ agent })
  await world.json("coord registrar ana")
  await world.json("--coord ana onda criar Frete --us loja/1")
  expect((await world.json("explicar loja/1")).motivos).toMatchObject([
    { mensagem: expect.stringContaining("orq motor run --onda 1"), comando: "orq us despachar loja/1" },
  ])
})
