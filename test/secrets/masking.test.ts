import { readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { redact } from "../../src/domain/secrets/redaction.ts"
import { tracesOf } from "../../src/domain/secrets/traces.ts"
import { declaring, secretsIn } from "../../src/domain/secrets/variables.ts"
import { knownSecrets } from "../../src/system/redactor.ts"
import { scratchDir, withWave } from "../support/orq.ts"
import { password, privateKey, tokens } from "./samples.ts"

describe("which variables are secrets", () => {
  test.each([
    ..."DB_PASSWORD PGPASSWORD SECRET_KEY MYSQL_PWD SMTP_PASS GH_TOKEN STRIPE_KEY SECRET_KEY_BASE db_senha OP_SESSION_x"
      .split(" ")
      .map((name) => [name, "tr0ub4dor", "tr0ub4dor"]),
    ...["SSHPASS", "DBPASS", "SECRETKEY", "API_KEYS", "DB_PASSWORD2"].map((name) => [name, "tr0ub4dor", "tr0ub4dor"]),
    ["AWS_SECRET_ACCESS_KEY", "/Jalr3XUtn/K7MDENG", "/Jalr3XUtn/K7MDENG"],
    ["DATABASE_URL", "postgres://app:tr0ub%40dor@db/app", "tr0ub@dor"],
    ["CACHE", "redis://:tr0@ub4dor@cache:6379", "tr0@ub4dor"],
    ["DSN", "app:tr0ub4dor@tcp(db)/app", "tr0ub4dor"],
    ["JDBC", "jdbc:mysql://db/app?user=a&password=tr0ub4dor", "tr0ub4dor"],
    ["CONNECTION", "Server=db;Pwd=tr0ub4dor;", "tr0ub4dor"],
  ])("%s=%s is one", (name, value, secret) => expect(secretsIn({ [name]: value })).toContain(secret))

  test.each([
    ["PWD", "/home/ana/app"],
    ["SSH_AUTH_SOCK", "/run/agent.123"],
    ["GOOGLE_APPLICATION_CREDENTIALS", "/etc/gcp/account"],
    ["SSH_KEY", "~/.ssh/deploy"],
    ["POSTGRES_PASSWORD", "postgres"],
    ["SECRET_KEY", "dev-secret"],
    ["USE_TOKEN", "true"],
    ["MAX_TOKENS", "100000000"],
    ["TOKEN_URL", "https://login.acme.io/oauth/token"],
    ["GIT_CONFIG_KEY_0", "commit.gpgsign"],
    ["DATABASE_URL", "postgres://warehouse:warehouse@localhost/app"],
    ["REMOTE", "ssh://git@forge.acme.io:2222/a/b.git"],
    ["REGISTRY", "https://registry.acme.io:8443/npm/@acme"],
  ])("%s=%s is none", (name, value) => expect(secretsIn({ [name]: value })).toEqual([]))
})

describe("masking", () => {
  const traces = tracesOf([password])
  const bytes = Buffer.from(password)

  test.each([
    ["itself", password],
    ["base64", bytes.toString("base64")],
    ["hex", bytes.toString("hex")],
    ["upper-case hex", bytes.toString("hex").toUpperCase()],
    ["a URL's component", encodeURIComponent(password)],
    ["a URL", encodeURI(password)],
    ["a form", new URLSearchParams({ a: password }).toString().slice(2)],
    ["JSON", JSON.stringify(password).slice(1, -1)],
    ["ASCII JSON", JSON.stringify(password).slice(1, -1).replace("ç", "\\u00e7")],
    ...Object.entries(tokens),
    ["a private key", privateKey.trim()],
    ["one line of a key", privateKey.split("\n")[1]],
  ])("covers %s", (_, text) => expect(redact(`it is ${text}\n`, traces)).toBe("it is [segredo]\n"))

  test.each(["", "a", "ab", "user:"])("covers base64 after %j", (before) => {
    for (const encoding of ["base64", "base64url"] as const) {
      const masked = redact(Buffer.from(`${before}${password}\n`).toString(encoding), traces)
      expect(masked).toMatch(/^.{0,8}\[segredo\].{0,5}$/)
    }
  })

  test.each([
    "postgres://app:l0cal-only@localhost/app",
    "the class sk-fading-circle-with-a-very-long-modifier-name",
    `sha256 ${"0a".repeat(32)}`,
    'if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) return',
  ])("leaves %s", (text) => expect(redact(text, traces)).toBe(text))
})

test("no command stores or prints a secret that its text quotes", async () => {
  const env = { ...declaring(["ANY_NAME"]), ANY_NAME: "quiet-horse-41", DB_PASSWORD: "tr0ub4dor" }
  const orq = await withWave("1,2", "", env)
  const secrets = [env.ANY_NAME, btoa(env.ANY_NAME), env.DB_PASSWORD, tokens.github]
  const text = secrets.join(" ")
  const waves = [{ nome: "Outra", titulo: text, us: [{ ref: "3", titulo: text, descricao: text }] }]
  writeFileSync(join(orq.home, "onda.json"), JSON.stringify({ versao: 1, ondas: waves }))

  const printed = [
    await orq.json("pend add 1 --tipo duvida", [text]),
    await orq.json("pend resolver 1#P1 --resposta", [text]),
    await orq.json("us cancelar 2 --motivo", [text]),
    await orq.json("aplicar -f", [join(orq.home, "onda.json")]),
    await orq.fails("pend add 1 --tipo", [text, "x"]),
  ]
  expect(printed[0].texto).toBe("[segredo] [segredo] [segredo] [segredo]")
  const files = readdirSync(orq.stateDir).filter((name) => name.startsWith("central.db"))
  const stored = files.map((name) => readFileSync(join(orq.stateDir, name), "latin1"))
  expect(secrets.filter((secret) => JSON.stringify([printed, stored]).includes(secret))).toEqual([])
})

test("JSON output escapes what a terminal would obey, and keeps its meaning", async () => {
  const orq = await withWave("1")
  const text = "a\u009b2J\u202eb\u2066 👩‍💻"
  await orq.json("pend add 1 --tipo duvida", [text])
  for (const words of ["snapshot", "pend list", "diario", `pend add 1 --tipo ${text}`]) {
    const { stdout, stderr } = await orq.run(words)
    expect(stdout + stderr).not.toMatch(/[\u009b\u202e\u2066]/)
  }
  expect(await orq.json("pend list")).toMatchObject([{ texto: text }])
})

test("a command masks the secrets of orq.env, which its own environment does not have", async () => {
  const configDir = scratchDir()
  writeFileSync(
    join(configDir, "orq.env"),
    "LINEAR_API_KEY=k3J9x-Qw81mZp0\nORQ_ORIGEM=https://ana:tr0ub4dor@git.test/orq\n",
  )
  const orq = await withWave("1", "", { HERDR_PLUGIN_CONFIG_DIR: configDir })
  const { texto } = await orq.json("pend add 1 --tipo duvida", ["uso k3J9x-Qw81mZp0 ou tr0ub4dor?"])
  expect(texto).toBe("uso [segredo] ou [segredo]?")
})

test("a phone URL is a secret even where the environment overrides it, and so is a topic that nobody would guess", () => {
  const configDir = scratchDir()
  writeFileSync(join(configDir, "orq.env"), "ORQ_NTFY=https://ntfy.sh/noite-7f3a9c41\nORQ_CENTRAL_NOME=Escritório\n")
  const known = knownSecrets({ HERDR_PLUGIN_CONFIG_DIR: configDir, ORQ_NTFY: "https://ntfy.sh/loja" })
  expect(known.redact("noite-7f3a9c41 ntfy.sh/loja loja Escritório")).toBe("[segredo] [segredo] loja Escritório")
})
