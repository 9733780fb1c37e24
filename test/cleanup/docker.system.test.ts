import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest"
import { type Engine, startDocker, withoutDocker } from "../support/docker.ts"
import { clean, conditions, events, installation, interfering, lethal, url } from "./world.ts"

const ours = "--label orq.us=loja/1"
const compose = "--label com.docker.compose.project=orq-loja-1"
const nothing = { containers: [], networks: [], volumes: [], images: [] }

describe.skipIf(withoutDocker)(`a real Docker engine${withoutDocker ? ` (needs ${withoutDocker})` : ""}`, () => {
  let engine: Engine
  beforeAll(async () => {
    engine = await startDocker()
  })
  afterEach(() => engine.empty())
  afterAll(() => engine?.stop())

  /** A merged story that owns only its folders and whatever a test makes in Docker. */
  async function merged() {
    const { orq, forge } = await installation(engine.env)

    const record = `recursos gravar 1 --aprovado ${url}=${forge.put(url, { state: "merged" }).head}`
    await orq.json(record)
    return { orq }
  }

  test("removes containers, networks, volumes and images in that order, and nothing of anyone else", async () => {
    const { orq } = await merged()
    const { docker, image } = engine
    await image("base", "orq.us=loja/1")
    await docker("create --name builder --label orq.us=none base")
    await docker("commit -c", ["LABEL orq.us=loja/1"], "builder child")
    await docker("rm builder")
    await docker("tag child child-too")
    await docker(`network create ${compose} orq-loja-1_default`)
    await docker(`volume create ${compose} orq-loja-1_db`)
    await docker(`run -d --name db ${ours} --network orq-loja-1_default -v orq-loja-1_db:/db -v /anonymous plain`)
    await docker(`create --name web ${compose} --label com.docker.compose.container-number=1 child`)
    await docker("create --name neighbour --label orq.us=loja/12 plain")
    await docker(`volume create ${compose} --label orq.us=loja/12 theirs`)
    await docker("volume create unlabelled")

    const planned = await clean(orq, "1 --dry-run")
    const { items, kinds, report } = await clean(orq)
    expect(kinds("removido").join(" ")).toBe(
      "pasta_tmp docker_container docker_container docker_rede docker_volume docker_imagem docker_imagem pasta_trabalho",
    )
    expect([report.completa, planned.items]).toEqual([true, items.map((item) => ({ ...item, estado: "remover" }))])
    expect(await engine.inventory()).toEqual({
      ...nothing,
      containers: ["neighbour"],
      volumes: ["theirs", "unlabelled"],
    })
  })

  test("a container that only inherits the label stays, and so does all that a stranger uses", async () => {
    const { orq } = await merged()
    const { docker, image } = engine
    await image("app", "orq.us=loja/1")
    await docker(`network create ${ours} net`)
    await docker(`volume create ${ours} data`)
    await docker("create --name stranger --network net -v data:/data app")
    const before = await engine.inventory()
    const planned = await clean(orq, "1 --dry-run")
    const { exit, kinds } = await clean(orq)
    const kept = ["docker_container", "docker_rede", "docker_volume", "docker_imagem", "pasta_trabalho"]
    expect([exit, planned.kinds("preservado"), kinds("preservado"), await engine.inventory()]).toEqual([
      0,
      kept,
      kept,
      before,
    ])
  })

  test("a volume made anew under the same name after the plan is not the story's", async () => {
    const { orq } = await merged()
    await engine.docker(`network create ${ours} net`)
    await engine.docker(`volume create ${ours} data`)
    const { item } = await clean(
      interfering(orq, "docker", "network rm", "$real volume rm data; $real volume create data"),
    )
    expect([item("docker_volume")?.estado, await engine.inventory()]).toEqual([
      "preservado",
      { ...nothing, volumes: ["data"] },
    ])
  })

  test("an engine that is down keeps the work folder", async () => {
    const { orq } = await merged()
    const { kinds } = await clean(orq.with({ DOCKER_HOST: `unix://${orq.home}/down.sock` }))
    expect(kinds("preservado")).toEqual(["docker", "pasta_trabalho"])
  })

  test("killed before and after each removal, it ends the same", { timeout: 600_000 }, async () => {
    const { orq } = await merged()
    await engine.docker(`volume create ${ours} data`)
    await engine.docker(`network create ${ours} net`)
    await engine.docker(`create --name db ${ours} -v data:/data plain`)
    await engine.image("app", "orq.us=loja/1")
    await engine.docker("tag app app-too")
    await engine.docker("volume create theirs")
    const dying = lethal(orq, ["docker"], "*' rm '*")
    // Each pair of runs dies on either side of the next removal.
    const signals = []
    for (let run = 0; signals.at(-1) !== null; run++)
      signals.push((await dying.with({ KILL_AT: String(1 + (run % 2)) }).run("limpar 1")).signal)
    expect(signals).toEqual([...Array(10).fill("SIGKILL"), null])
    expect(await engine.inventory()).toEqual({ ...nothing, volumes: ["theirs"] })
    expect(await orq.fails("recursos ver 1")).toMatchObject({ code: "nao_encontrado" })
  })

  test("the daemon closes a wave only once its objects are gone", async () => {
    const { orq } = await installation(engine.env)
    orq.sql("DELETE FROM mr")
    await engine.docker("volume create --label orq.onda=1 shared")
    await engine.docker("volume create --label orq.onda=12 theirs")
    await engine.docker("create --name stranger -v shared:/data plain")
    await orq.json("us status 1 done")
    const daemon = await orq.daemon()
    await expect
      .poll(() => conditions(orq))
      .toMatchObject([{ controlador: "encerramento", chave: "onda 1", motivo: "item_preservado" }])
    await daemon.stop()
    expect((await orq.json("onda ver 1")).encerrada_em).toBeNull()

    await engine.docker("rm stranger")
    expect((await clean(orq, "--onda 1 --dry-run")).report).toMatchObject({
      us: "onda 1",
      itens: [{ alvo: "shared", estado: "remover" }],
    })
    await orq.daemon()
    await expect
      .poll(() => events(orq).map(({ evento }) => evento))
      .toEqual(["limpar.preservado", "limpar.removido", "limpar.onda"])
    expect((await engine.inventory()).volumes).toEqual(["theirs"])
    expect((await clean(orq, "--onda 1")).report).toMatchObject({ itens: null, completa: true })
  })
})
