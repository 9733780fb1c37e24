import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { parseResources } from "../../src/domain/cleanup/resources.ts"
import { violations } from "../support/json-schema.ts"
import { clean, conditions, events, everything, installation, story, url } from "./world.ts"

const checkout = "--repo /src/app --worktree /src/app.TG-1 --branch TG-1"

describe("recursos gravar", () => {
  test("creates the file and both folders, and prints what the worker needs", async () => {
    const { orq } = await installation()
    expect(await orq.fails("recursos ver 1")).toMatchObject({ exit: 5, code: "nao_encontrado" })
    const saved = await orq.json(`recursos gravar TG-1 ${checkout} --pane a,b --aprovado ${url}/files?w=1=abc1234`)
    const [trabalho, tmp] = [join(orq.home, "work/loja/TG-1"), join(orq.home, "tmp/loja/TG-1")]
    const recursos = {
      versao: 1,
      projeto: "loja",
      ref: 1,
      repos: [{ repo: "/src/app", worktree: "/src/app.TG-1", branch: "TG-1" }],
      panes: ["a", "b"],
      trabalho,
      tmp,
      aprovados: { [url]: "abc1234" },
    }
    const arquivo = join(trabalho, "recursos.json")
    expect(saved).toEqual({
      arquivo,
      recursos,
      env: { TMPDIR: tmp },
      rotulos: { "orq.onda": "1", "orq.us": "loja/1", "orq.central": expect.stringMatching(/^[0-9a-f]{12}$/) },
      avisos: null,
    })
    expect(readFileSync(arquivo, "utf8")).toBe(`${JSON.stringify(recursos, null, 2)}\n`)
    expect([arquivo, trabalho, tmp].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700, 0o700])
    expect(violations("recursos", recursos)).toEqual([])
    expect(await orq.json("recursos ver 1")).toEqual(saved)
    expect(events(orq, "recursos.")).toEqual([{ evento: "recursos.gravar", arquivo, repos: 1, panes: 2, aprovados: 1 }])
  })

  test("completes the file, keeps keys that it does not know, and warns of a reused worktree", async () => {
    const { orq, file, declare, checkout } = await story()
    declare({ nota: { dono: "x" }, panes: ["a"], repos: [{ ...checkout, remote: "mine" }] })
    const { avisos } = await orq.json(
      `recursos gravar 1 --repo ${checkout.repo}/ --worktree ${checkout.worktree}/. --branch TG-1-r2 --pane a --pane b`,
    )
    expect(avisos).toEqual([expect.stringContaining("era da branch TG-1")])
    const written = JSON.parse(readFileSync(file, "utf8"))
    expect(written).toMatchObject({ nota: { dono: "x" }, panes: ["a", "b"] })
    expect(written.repos).toEqual([{ ...checkout, branch: "TG-1-r2", remote: "mine" }])
  })

  test("writers at the same moment lose nothing", async () => {
    const { orq } = await installation()
    await Promise.all(["a", "b", "c", "d"].map((name) => orq.json(`recursos gravar 1 --pane ${name}`)))
    expect((await orq.json("recursos ver 1")).recursos.panes.sort()).toEqual(["a", "b", "c", "d"])
  })

  test("warns when the Testcontainers reaper is off", async () => {
    const { orq } = await installation({ TESTCONTAINERS_RYUK_DISABLED: "true" })
    writeFileSync(join(orq.home, ".testcontainers.properties"), "# mine\r\nryuk.disabled = true\r\n")
    expect((await orq.json("recursos gravar 1")).avisos).toHaveLength(2)
  })

  test("refuses bad values and writes nothing", async () => {
    const { orq } = await installation()
    const bad = ["--repo /a", "--remoto up", "--pane=-x", "--pane wB:p3", `--aprovado ${url}=xyz`, `--aprovado ${url}`]
    for (const flags of [...bad, "--repo a --worktree /b --branch c", "--repo /a --worktree /b --branch=--force"]) {
      expect(await orq.fails(`recursos gravar 1 ${flags}`), flags).toMatchObject({ exit: 2, code: "uso" })
    }
    expect(await orq.with({ ORQ_TMP_DIR: "/" }).fails("recursos gravar 1")).toMatchObject({ code: "raiz_invalida" })
    expect(existsSync(join(orq.home, "work"))).toBe(false)
  })
})

describe("a file edited by hand", () => {
  test("reads the same with a BOM, CRLF and a URL pasted from the browser", async () => {
    const { orq, file, resources, head, left } = await story()
    const before = await orq.json("recursos ver 1")
    const edited = {
      ...resources,
      panes: null,
      geracao: null,
      mrs_encerradas: null,
      aprovados: { [`${url}/files#diff`]: head },
    }
    writeFileSync(file, `\ufeff${JSON.stringify(edited, null, "\t").replaceAll("\n", "\r\n")}\r\n`)
    expect(await orq.json("recursos ver 1")).toEqual(before)
    await clean(orq)
    expect(left()).toEqual([])
  })

  const repos = (change: object) => ({ repos: [{ repo: "/a", worktree: "/b", branch: "c", ...change }] })
  test.each([
    [{ versao: 2 }, "versao"],
    [{ ref: 2 }, "ref"],
    [{ ref: "1" }, "ref"],
    [{ projeto: "../outro" }, "projeto"],
    [{ panes: ["ok", "--all"] }, "panes[1]"],
    [{ panes: "a" }, "panes"],
    [repos({ branch: "--delete" }), "repos[0].branch"],
    [repos({ branch: "a/../main" }), "repos[0].branch"],
    [repos({ branch: "TG-*" }), "repos[0].branch"],
    [repos({ branch: undefined }), "repos[0].branch"],
    [repos({ remoto: "--upload-pack=x" }), "repos[0].remoto"],
    [repos({ worktree: "~/b" }), "repos[0].worktree"],
    [{ aprovados: { [url]: "" } }, `aprovados.${url}`],
    [{ aprovados: { nada: "abc1234" } }, "aprovados"],
    [{ mrs_encerradas: ["x"] }, "mrs_encerradas[0]"],
    [{ geracao: -1 }, "geracao"],
  ])("%j names %s", (change, field) => {
    const content = JSON.stringify({ versao: 1, projeto: "loja", ref: 1, ...change })
    const parsed = parseResources(content, { project: "loja", ref: 1 }, "f")
    expect(parsed).toMatchObject({
      left: { code: "recursos_invalido", message: expect.stringContaining(`f: ${field}: `) },
    })
    expect(parsed._tag === "Left" && parsed.left.message).not.toMatch(/Expected|missing/)
  })

  test("an invalid one is neither rewritten nor acted on", async () => {
    const { orq, file, declare, checkout, left } = await story()
    declare({ repos: [{ ...checkout, branch: "-D" }] })
    const before = readFileSync(file, "utf8")
    for (const verb of ["ver", "gravar", "reabrir"]) {
      const cause = expect.stringContaining("repos[0].branch")
      expect(await orq.fails(`recursos ${verb} 1`)).toMatchObject({ exit: 4, code: "recursos_invalido", cause })
    }
    expect(await clean(orq)).toMatchObject({
      exit: 4,
      report: { recusa: expect.stringMatching(/recursos_invalido.*repos\[0\]\.branch/) },
    })
    expect(readFileSync(file, "utf8")).toBe(before)
    expect(left()).toEqual(everything)
  })
})

describe("mr aprovar", () => {
  test("records the forge's head, which ends the refusal", async () => {
    const { orq, head, declare, file, left } = await story()
    declare({ aprovados: undefined })
    const { error } = await clean(orq)
    expect(error.recovery).toContain(`orq mr aprovar loja/1 ${url}`)
    expect((await orq.json("snapshot")).condicoes).toMatchObject([
      { controlador: "limpeza", chave: "loja/1", motivo: "limpeza_recusada" },
    ])
    expect(await orq.json(`mr aprovar loja/1 ${url}`)).toEqual({ us: "loja/1", url, sha: head, arquivo: file })
    expect(conditions(orq)).toEqual([])
    await clean(orq)
    expect(left()).toEqual([])
  })

  test("with --sha it asks nobody, and links the MR", async () => {
    const { orq, forge } = await installation()
    const other = "https://gitlab.test/loja/api/-/merge_requests/7"
    expect(await orq.fails(`mr aprovar 1 ${other}`)).toMatchObject({ exit: 4, code: "mr_nao_conferida" })
    await orq.json(`mr aprovar 1 ${other} --sha abc1234`)
    expect(forge.calls()).toHaveLength(1)
    expect(events(orq, "mr.").slice(1)).toMatchObject([
      { evento: "mr.add", url: other },
      { evento: "mr.aprovar", sha: "abc1234" },
    ])
  })
})

describe("recursos reabrir", () => {
  test("is refused while an MR is open, unapproved or out of reach", async () => {
    const { orq, forge } = await story({ merge: false })
    expect(await orq.fails("recursos reabrir 1")).toMatchObject({ exit: 4, code: "reabrir_recusado" })
    forge.put(url, { state: "merged", head: "f".repeat(40) })
    expect(await orq.fails("recursos reabrir 1")).toMatchObject({ exit: 4, code: "reabrir_recusado" })
    forge.fail("github.com", "disconnect")
    expect(await orq.fails("recursos reabrir 1")).toMatchObject({ exit: 4, code: "mr_nao_conferida" })
    await orq.json(`mr rm 1 ${url}`)
    expect(await orq.fails("recursos reabrir 1")).toMatchObject({ exit: 2, code: "uso" })
  })

  test.each(["cleaned", "still there"])("a second round is gated by its own MR, with the first %s", async (first) => {
    const { orq, forge, repo, left } = await story()
    if (first === "cleaned") await clean(orq)
    expect((await orq.json("recursos reabrir 1")).recursos).toMatchObject({ geracao: 1, mrs_encerradas: [url] })
    expect((await clean(orq)).report.recusa).toContain("reaberta")

    repo.git("fetch", "--quiet")
    const second = repo.addWorktree("TG-1-r2")
    const head = second.commit({ "fix.txt": "fix\n" })
    second.git("push", "--quiet", "origin", "TG-1-r2")
    repo.merge("TG-1-r2")
    const next = url.replace(/1$/, "2")
    forge.put(next, { state: "merged", head, sourceBranch: "TG-1-r2" })
    await orq.json(`recursos gravar 1 --repo ${repo.path} --worktree ${second.path} --branch TG-1-r2`)
    await orq.json(`mr add 1 ${next}`)
    expect((await clean(orq)).report.recusa).toContain(`${next} não tem head aprovado`)
    await orq.json(`mr aprovar 1 ${next}`)
    expect((await clean(orq)).report.completa).toBe(true)
    expect([left(), existsSync(second.path)]).toEqual([[], false])

    await orq.json("restaurar 1")
    expect([left(), existsSync(second.path)]).toEqual([expect.arrayContaining(["worktree"]), true])
    expect((await orq.json("recursos ver 1")).recursos.repos).toHaveLength(2)
  })
})
