import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest"
import { type Engine, startDocker, withoutCompose, withoutDocker } from "../support/docker.ts"
import { writeFiles } from "../support/git.ts"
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
    await engine.build("child", "FROM base", ours)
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

  test.each([
    ["no sign of it", {}, []],
    ["a Compose file", { "compose.yaml": "" }, ["docker", "pasta_trabalho"]],
  ])("an engine that is down, for a story with %s", async (_, files, kept) => {
    const { orq } = await merged()
    writeFiles(`${orq.home}/tmp/loja/TG-1`, files)
    const down = orq.with({ DOCKER_HOST: `unix://${orq.home}/down.sock` })
    expect((await clean(down)).kinds("preservado")).toEqual(kept)
    // The first run took the file away.
    expect((await clean(down)).kinds("preservado")).toEqual(kept)
  })

  test("shared images stay: one built from the story's, and one with another tag", async () => {
    const { orq } = await merged()
    await engine.build("app", "FROM plain\nENV a=1", ours)
    await engine.build("theirs", "FROM app\nENV b=1")
    await engine.image("tool", "orq.us=loja/1")
    await engine.docker("tag tool kept")
    const before = await engine.inventory()
    expect([(await clean(orq)).report.completa, await engine.inventory()]).toEqual([true, before])
  })

  test("an image built from one of the story's that has lost its tag stays, and a build's own steps go", async () => {
    const { orq } = await merged()
    await engine.build("app", "FROM plain\nENV a=1", ours)
    await engine.build("theirs", "FROM app\nENV b=1")
    await engine.build("app", "FROM plain\nLABEL orq.us=loja/1\nENV a=2")
    expect((await clean(orq)).report.completa).toBe(true)
    expect((await engine.inventory()).images.filter((name) => name !== "<none>")).toEqual(["theirs"])
  })

  test.skipIf(withoutCompose)("of a real Compose project, the shared volume with a fixed name stays", async () => {
    const { orq } = await merged()
    const service = { image: "plain", init: false, volumes: ["db:/db", "cache:/cache"] }
    const definition = { services: { db: service }, volumes: { db: {}, cache: { name: "team-cache" } } }
    await engine.compose("orq-loja-1", definition, "up -d")
    expect((await clean(orq)).report.completa).toBe(true)
    expect(await engine.inventory()).toEqual({ ...nothing, volumes: ["team-cache"] })
  })

  test("a wave leaves what is a carried story's, an unknown story's or another Central's", async () => {
    const { orq } = await installation(engine.env)
    const labelsOf = async (central: typeof orq) =>
      Object.entries((await central.json("recursos gravar 1")).rotulos).map(
        ([name, value]) => `--label ${name}=${value}`,
      )
    const [own, foreign] = [await labelsOf(orq), await labelsOf((await installation(engine.env)).orq)]
    const ofWave = (labels: string[]) => labels.filter((label) => !label.includes("orq.us"))
    await engine.docker("volume create", ...own, "carried")
    await engine.docker("run -d --name db", ...own, "plain")
    await engine.docker("volume create --label orq.onda=1 --label orq.us=loja/99 unknown")
    await engine.docker("volume create", ...ofWave(foreign), "foreign")
    await engine.docker("volume create", ...ofWave(own), "own")
    for (const words of ["us status 1 exec", "us cancelar 1", "onda criar Outra --us 1"]) await orq.json(words)
    expect((await clean(orq, "--onda 1")).items).toMatchObject([{ alvo: "own", estado: "removido" }])
    expect(await engine.inventory()).toEqual({
      ...nothing,
      containers: ["db"],
      volumes: ["carried", "foreign", "unknown"],
    })
  })

  test("killed before and after each removal, it ends the same", { timeout: 600_000 }, async () => {
    const { orq } = await merged()
    await engine.docker(`volume create ${ours} data`)
    await engine.docker(`network create ${ours} net`)
    await engine.docker(`create --name db ${ours} -v data:/data plain`)
    await engine.image("app", "orq.us=loja/1")
    await engine.docker("volume create theirs")
    const dying = lethal(orq, ["docker"], "*' rm '*")
    // Each pair of runs dies on either side of the next removal.
    const signals = []
    for (let run = 0; signals.at(-1) !== null; run++)
      signals.push((await dying.with({ KILL_AT: String(1 + (run % 2)) }).run("limpar 1")).signal)
    expect(signals).toEqual([...Array(8).fill("SIGKILL"), null])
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
