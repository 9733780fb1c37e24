import { once } from "node:events"
import { mkdirSync, statSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { gunzipSync } from "node:zlib"
import { expect, test } from "vitest"
import { decision, drop } from "../questions/support.ts"
import { withWave } from "../support/orq.ts"
import { addressIn, client, formType, logIn, onSocket } from "./http.ts"

const answer = "/p/loja/1/1/responder"

async function withQuestion(env = {}) {
  const orq = await withWave("1,2", "", env)
  await orq.json("pend importar", [drop(orq, decision).path])
  return orq
}

test("the socket's protections come in order, and its log has only patterns", async () => {
  const orq = await withQuestion({ ORQ_WEB_USUARIOS: "Ana, joão" })
  const { web, anonymous, socketPath, daemon } = await onSocket(orq)
  expect([socketPath, dirname(socketPath)].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700])

  const as = (user: string) => ({ headers: { "x-orq-user": Buffer.from(user).toString("latin1") } })
  const post = (headers: Record<string, string>) => ({ form: { opcao: "1" }, headers })
  const cases = [
    [200, anonymous, "/saude"],
    [401, anonymous, "/"],
    [401, anonymous, "/estatico/orq.css"],
    [401, anonymous, "/nada", post({ "sec-fetch-site": "cross-site" })],
    [401, web, "/", as("a".repeat(101))],
    [401, web, "/", as("ana\u202e")],
    [403, web, "/", as("bia")],
    [200, web, "/", as("joão")],
    [200, web, "/", { headers: { host: "outro.example" } }],
    [403, web, "/nada", post({ "sec-fetch-site": "cross-site" })],
    [403, web, answer, post({ "sec-fetch-site": "same-site" })],
    [403, web, answer, post({ origin: "https://outro.example" })],
    [403, web, answer, post({ origin: "null" })],
    [303, web, answer, post({ origin: "null", "sec-fetch-site": "same-origin" })],
    [303, web, answer, post({ origin: "https://orq.example", host: "orq.example" })],
    [404, web, "/nada"],
    [404, web, "/%zz"],
    [404, web, "/estatico/"],
    [404, web, "/estatico/..%2fcentral.db"],
    [405, web, answer],
    [405, web, "/", { method: "DELETE" }],
    [415, web, answer, { method: "POST", body: "{}", headers: { "content-type": "application/json" } }],
    [413, web, answer, { form: { opcao: "1", texto: "a".repeat(8193) } }],
    [413, web, answer, { form: { opcao: "1", outro: "a".repeat(17_000) } }],
    [413, web, answer, { form: { texto: "a".repeat(70_000) } }],
    [303, web, answer, { form: { opcao: "1", texto: "ç".repeat(4096) } }],
  ] as const
  for (const [status, who, path, options] of cases) {
    const reply = await who(path, options)
    expect(reply.status, `${path} ${JSON.stringify(options)?.slice(0, 120)}`).toBe(status)
    expect(reply.headers).toMatchObject({
      "content-security-policy": expect.stringMatching(/^default-src 'none';.* script-src 'self'; style-src 'self';/),
      "x-content-type-options": "nosniff",
      "referrer-policy": "no-referrer",
      "cache-control": "no-store",
    })
  }

  const page = await web("/", { headers: { "accept-encoding": "gzip" } })
  const [stylesheet = ""] = /\/estatico\/orq\.css\?v=\w+/.exec(String(gunzipSync(page.bytes))) ?? []
  expect((await web(stylesheet)).headers["cache-control"]).toBe("private, max-age=31536000, immutable")
  expect((await web("/estatico/orq.css?v=0")).headers["cache-control"]).toBe("private, max-age=86400")

  const { stderr } = await daemon.stop()
  expect(stderr).toContain("web /p/:projeto/:ref/:n/responder 413")
  expect(stderr.match(/ web .*/g)?.filter((line) => !/^ web \/\S* \d{3}$/.test(line) || /loja|ana/.test(line))).toEqual(
    [],
  )
  expect(statSync(socketPath, { throwIfNoEntry: false })).toBeUndefined()
})

test("routes answer as the commands would, and a refused form keeps its text", async () => {
  const orq = await withQuestion()
  const { web } = await onSocket(orq, "--web-url https://orq.example/")
  const goes = async (path: string, form?: Record<string, string>) => {
    const { status, headers } = await web(path, { form })
    return [status, headers.location].join(" ").trim()
  }
  for (const [path, expected] of Object.entries({
    "/central?a=1": "308 /?a=1",
    "/?coord=loja": "308 /pendencias?coord=loja",
    "/pendencias?projeto=loja&coord=outro&onda=1": "303 /pendencias?projeto=loja",
    "/pendencias?projeto=loja&coord=&onda=1": "200",
    "/projeto/loja": "200",
    "/projeto/outro": "404",
    "/historico?pagina=99": "200",
    "/onda/1?pagina=x": "200",
    "/onda/9": "404",
    "/p/loja/1": "200",
    "/p/loja/1/1/corpo": "200",
    "/p/loja/1/1/corpo?trocar=1": "200",
    "/p/loja/1/spec": "404",
    "/p/LOJA/1/1": "404",
    "/p/loja/1/0": "404",
    "/p/loja/1/2": "404",
    "/motor": "200",
    "/relatorio": "200",
    "/vivo": "200",
  })) {
    expect(await goes(path), path).toBe(expected)
  }
  const scripted = { "HX-Request": "true" }
  expect((await web("/pendencias", { headers: scripted })).text).toMatch(/^<div id="pagina".*Qual banco usar/s)
  expect(await web.status("/projeto/outro", { headers: scripted })).toBe(404)
  expect(JSON.parse((await web("/avisos")).text).itens).toEqual([
    expect.objectContaining({ tipo: "pendencia", titulo: "Qual banco usar?", projeto: "loja", href: "/p/loja/1/1" }),
  ])
  const { receipt } = drop(orq, decision, "loja/TG-2/pendencias/banco")
  await expect.poll(() => receipt()?.url).toBe("https://orq.example/p/loja/2/1")

  for (const form of [{ texto: "sem opção" }, { opcao: "2" }, { opcao: "x" }, { opcao: "1", texto: "a\u0007" }]) {
    expect(await goes(answer, form as never)).toBe("400")
  }
  const twice = (path: string, form: Record<string, string>) => Promise.all([goes(path, form), goes(path, form)])
  expect(await twice(answer, { opcao: "5", texto: "leve" })).toEqual(Array(2).fill("303 /p/loja/1/1?registrada=1"))
  expect((await orq.json("pend ver loja/1#P1")).historico).toMatchObject([{ por: "ana", opcao: 5, texto: "leve" }])
  expect(await twice("/onda/1/mensagens", { texto: "oi" })).toEqual(Array(2).fill("303 /#onda-1"))
  expect(orq.sql("SELECT texto, enviada_por FROM mensagem")).toEqual([{ texto: "oi", enviada_por: "ana" }])
  expect(await goes("/onda/1/mensagens", { texto: " " })).toBe("400")
  await orq.json("motor ligar")
  expect(await goes("/motor/desligar", {})).toBe("303 /motor")
  expect((await orq.json("snapshot")).motor.ligado).toBe(false)

  await orq.json("pend resolver loja/1#P1")
  expect(await goes(answer, { opcao: "5", texto: "leve" })).toBe("303 /p/loja/1/1?registrada=1")
  await orq.json("onda encerrar 1")
  for (const path of [answer, "/onda/1/mensagens", "/p/loja/2/refazer"]) {
    const { status, text } = await web(path, { form: { opcao: "1", texto: "não perca </textarea> isto" } })
    expect([status, text], path).toEqual([409, expect.stringContaining("não perca &lt;/textarea&gt; isto</textarea>")])
  }
})

test("a page that asks for itself again is sent only the rows that it lacks", async () => {
  const orq = await withWave("1,2,3")
  await orq.json("pend add 3 --tipo duvida Qual?")
  const { web } = await onSocket(orq)
  const ask = async (rows: string) => {
    const { text } = await web("/vivo", { headers: { "hx-request": "true", "orq-rows": rows } })
    const leftOut = Array.from(text.matchAll(/id="us-loja-(\d)" data-unchanged/g), ([, ref]) => ref)
    return { text, leftOut, rows: /data-rows="(.+?)"/.exec(text)?.[1] ?? "" }
  }
  const first = await ask("")
  expect([first.leftOut, (await ask("unknown")).leftOut, (await ask(first.rows)).leftOut]).toEqual([[], [], ["1", "2"]])

  await orq.json("us status 2 exec --modelo opus")
  await expect.poll(() => ask(first.rows)).toMatchObject({ leftOut: ["1"], text: expect.stringContaining("opus") })
  expect((await ask((await ask(first.rows)).rows)).leftOut).toEqual(["1", "2"])
  expect((await web("/", { headers: { "orq-rows": first.rows } })).text).not.toContain("data-unchanged")
})

test("a port needs the login, which `orq web` gives and revokes, and the next daemon serves it too", async () => {
  const orq = await withQuestion({ ORQ_WEB_URL: "https://orq.example" })
  const first = await orq.daemon()
  const links = await orq.json("web")
  expect(links.url).toMatch(/^https:\/\/orq\.example\/entrar\?t=/)
  const { web, stranger, setCookie, port } = await logIn(links.url_local)
  expect(setCookie).toMatch(/HttpOnly.*SameSite=Lax/)

  for (const path of ["/", "/avisos", "/eventos", "/vivo", "/nada", "/entrar?t=zzzzzzzzzz.a"]) {
    expect(await stranger.status(path, { headers: { "x-orq-user": "ana" } }), path).toBe(401)
  }
  expect(await stranger.status(answer, { form: { opcao: "1" } })).toBe(401)
  for (const path of ["/saude", "/estatico/orq.webmanifest"]) expect(await stranger.status(path)).toBe(200)
  const hosts = [`localhost:${port}`, "orq.example", "localhost:1", `outro.example:${port}`]
  expect(await Promise.all(hosts.map((host) => web.status("/", { headers: { host } })))).toEqual([200, 200, 421, 421])
  await web(answer, { form: { opcao: "1" }, headers: { "x-orq-user": "ana" } })
  expect(await orq.json("pend ver loja/1#P1")).toMatchObject({ respondida_por: "local" })

  await first.stop()
  await orq.daemon()
  const [events] = await once(web.open("/eventos").end(), "response")
  await once(events, "data")
  await orq.json("web --revogar")
  await events.toArray()
  expect(await web.status("/")).toBe(401)
  expect((await logIn(links.url_local)).cookie).toBe("")
  expect(await (await logIn((await orq.json("web")).url_local)).web.status("/")).toBe(200)
})

test("a socket in XDG_RUNTIME_DIR is served by the next daemon, which has no such variable", async () => {
  const orq = await withWave()
  await (await orq.with({ XDG_RUNTIME_DIR: orq.home }).daemon("--web unix:")).stop()
  await orq.with({ XDG_RUNTIME_DIR: undefined }).daemon()
  expect(await client({ socketPath: join(orq.home, "orq/web.sock") }).status("/saude")).toBe(200)
})

test("a slow request, an endless one and a huge log hold nothing up", async () => {
  const orq = await withQuestion()
  mkdirSync(join(orq.stateDir, "logs/loja"), { recursive: true })
  writeFileSync(join(orq.stateDir, "logs/loja/TG-1.log"), `${"uma linha\n".repeat(3 * 1024 * 1024)}<b>fim</b>\n`)
  const { web, daemon } = await onSocket(orq, "--web-publico 127.0.0.1:0")
  const [slow, endless] = [0, 1].map(() =>
    web.open(answer, { method: "POST", headers: formType }).on("error", () => {}),
  )
  slow.write("texto=")
  const flood = setInterval(() => endless.write("a".repeat(20_000)), 5)
  const [{ statusCode }] = await once(endless, "response").finally(() => clearInterval(flood))
  expect(statusCode).toBe(413)

  const { text } = await web("/p/loja/1")
  expect(text).toContain("&lt;b&gt;fim&lt;/b&gt;</pre>")
  expect(text.length).toBeLessThan(60_000)
  await expect.poll(drop(orq, decision, "loja/TG-2/pendencias/banco").receipt).not.toBeNull()
  slow.destroy()

  const outsider = client({ port: Number(addressIn(daemon.output.stderr, "links públicos").split(":")[1]) })
  const asked = [`/s/${"a".repeat(43)}`, "/s/curto", "/", "/saude", "/p/loja/1/1", "/estatico/orq.js"].map((path) =>
    outsider(path),
  )
  const replies = await Promise.all([...asked, outsider("/estatico/orq.css", { form: {} })])
  const distinct = new Set(
    replies.map(({ status, text, headers }) => JSON.stringify([status, text, { ...headers, date: 0 }])),
  )
  expect([...distinct]).toEqual([expect.stringMatching(/^\[404,.*"x-robots-tag":"noindex"/)])
  expect(await outsider.status("/estatico/orq.css")).toBe(200)
})
