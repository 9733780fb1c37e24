import { readdirSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { installer, installTimeout } from "./installer.ts"

/** SQLite really is compiled here, but without optimisation, which takes a fraction of the time. */
const quickCompile = { CFLAGS: "-O0", CXXFLAGS: "-O0", JOBS: "2" }

test(
  "the package made from a git URL runs the main job from a read-only directory",
  async () => {
    const { prefix, origin, first, run, orq } = installer()
    const tarball = (await run("npm", ["pack", "--silent", `git+${origin.url}`], quickCompile)).split("\n").at(-1) ?? ""
    const files = (await run("tar", ["-tzf", tarball])).split("\n").map((name) => name.replace("package/", ""))
    expect(files).toEqual(
      expect.arrayContaining([
        "dist/main.cjs",
        "migrations/central/0001_ondas.sql",
        "schemas/snapshot.schema.json",
        "plugin/bin/orq",
        "scripts/demo/web/spec/spec.md",
        "skills/orq/SKILL.md",
        "examples/ondas.yaml",
      ]),
    )
    expect(files.filter((name) => /^(test|src)\/|\.cache$|node-path/.test(name))).toEqual([])

    await run("npm", ["install", "--global", `./${tarball}`], quickCompile)
    const installed = join(prefix, "lib/node_modules/orq")
    expect(readdirSync(join(installed, "dist")).some((name) => name.endsWith(".cache"))).toBe(true)
    await run("chmod", ["-R", "a-w", prefix])
    onTestFinished(async () => void (await run("chmod", ["-R", "u+w", prefix])))
    // Permissions do not bind root, so the test also looks for what was written.
    const listing = () => run("find", [prefix, "-printf", "%p %s %C@\\n"])
    const untouched = await listing()

    expect(await orq("version")).toMatchObject({ commit: first })
    await orq("coord registrar loja --projeto loja")
    await orq("onda criar Noite --us 1,2 --depende 2:1 --coord loja")
    await orq("daemon --detach")
    await orq("us status 1 done")
    expect(await orq("onda proxima 1")).toMatchObject({ elegiveis: ["loja/2"] })
    await expect.poll(async () => (await orq("snapshot")).fontes.herdr.consultado_em).not.toBeNull()
    expect(JSON.parse(await run(join(installed, "plugin/bin/orq"), ["daemon", "parar"], { PATH: "" }))).toMatchObject({
      estado: "parado",
    })
    expect(await listing()).toBe(untouched)

    // It knows where it came from.
    expect(await orq("upgrade")).toMatchObject({ ok: true, referencia: first })
  },
  installTimeout,
)
