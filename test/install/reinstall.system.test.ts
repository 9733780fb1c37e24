import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { environmentOf } from "../../src/system/procfs.ts"
import { root } from "../support/orq.ts"
import { installer, installTimeout } from "./installer.ts"
import { writeFile } from "./machine.ts"
import { background, isAlive } from "./processes.ts"

const github = "https://github.com/acme/orq.git"

test(
  "upgrades between real commits under a running daemon, and falls back when the new one fails",
  async () => {
    const { home, stateDir, env, prefix, origin, first, attempt, run, orq } = installer()
    // Herdr installs only from GitHub, so git is told where that repository really is.
    writeFile(join(home, ".gitconfig"), `[url "${origin.url}"]\n\tinsteadOf = ${github}\n`)
    const borrowed = { ORQ_SQLITE_PRONTO: join(root, "node_modules/better-sqlite3") }
    const plugin = async () =>
      JSON.parse(await run("herdr", ["plugin", "list", "--json"])).result.plugins[0].plugin_root
    async function upgrade(more = {}) {
      const { exitCode, stdout } = await attempt("orq", ["upgrade"], more)
      const report = JSON.parse(stdout)
      const steps = report.etapas.map(({ nome, estado }) => `${nome} ${estado}`).join(", ")
      return { ...report, exitCode, steps, details: JSON.stringify(report.etapas) }
    }

    await run("herdr", ["plugin", "install", "acme/orq/plugin", "--ref", "main", "--yes"], borrowed)
    const tarball = await run("npm", ["pack", "--silent", "--ignore-scripts", join(await plugin(), "..")])
    await run("npm", ["install", "--global", "--ignore-scripts", `./${tarball}`])
    await run("sh", [join(prefix, "lib/node_modules/orq/plugin/build.sh")], borrowed)

    await orq("coord registrar loja --projeto loja")
    const launcher = join(await plugin(), "bin/orq")
    const old = JSON.parse(await run(launcher, ["daemon", "--detach", "--tick", "7s"], { PATH: "", MARK: "kept" }))
    const tui = await background("script", ["-qec", "exec orq tui --todos", "/dev/null"], {
      env: { ...env, TERM: "xterm" },
    })
    expect(await orq("daemon status")).toMatchObject({ commit: first })

    const second = origin.commit({ "examples/new.txt": "new" })
    const upgraded = await upgrade()
    expect(upgraded, upgraded.details).toMatchObject({
      ok: true,
      exitCode: 0,
      steps: "npm ok, plugin ok, daemon ok",
      referencia: second,
      antes: [{ commit: first }, { commit: first }, { commit: first, pid: old.pid }],
      depois: [
        { rotulos: ["plugin"], commit: second },
        { rotulos: ["npm", "PATH"], commit: second },
        { commit: second },
      ],
      atrasados: [],
      tuis_para_reabrir: [{ pid: expect.any(String) }],
    })
    const daemon = await orq("daemon status")
    expect(daemon).toMatchObject({ commit: second, tick: "7s" })
    expect(environmentOf(Number(daemon.pid))?.MARK).toBe("kept")
    expect([old.pid, upgraded.tuis_para_reabrir[0].pid].map(isAlive)).toEqual([false, true])
    expect(existsSync(join(stateDir, "upgrade"))).toBe(false)
    tui.stdin.write("q")

    expect(await upgrade()).toMatchObject({ ok: true, steps: "npm pulado, plugin pulado, daemon pulado" })
    expect(await orq("daemon status")).toMatchObject({ pid: daemon.pid })

    // A release whose migration fails, so that its daemon takes the lock and never opens the database.
    const tracks = "src/store/db/migration-tracks.ts"
    const source = readFileSync(join(origin.directory, tracks), "utf8")
    const broken = origin.commit({ [tracks]: `${source}\n;(extTrack.migrations as string[]).push("NOT SQL;")\n` })
    // The plugin is replaced under the daemon, while the npm step fails by itself.
    const failing = await upgrade({
      ORQ_NPM_BIN: writeFile(join(home, "npm"), '#!/bin/sh\n[ "$1" = install ] && exit 1\nexec npm "$@"\n', 0o755),
    })
    expect(failing, failing.details).toMatchObject({
      exitCode: 4,
      steps: "npm falhou, plugin ok, daemon falhou",
      referencia: broken,
    })
    expect(failing.etapas[2].detalhe).toMatch(/não subiu.*syntax error.*o anterior voltou/)
    expect(failing.atrasados.map(({ quem }) => quem.split(" (")[0])).toEqual(["npm, PATH", "daemon"])
    expect(await orq("version")).toMatchObject({ commit: second })
    expect(await orq("daemon status")).toMatchObject({ estado: "ativo", commit: second, tick: "7s" })

    // Again, now that the daemon runs from the saved copy and no other is left of its version.
    const again = await upgrade()
    expect(again, again.details).toMatchObject({ steps: "npm ok, plugin pulado, daemon falhou" })
    expect(await orq("daemon status")).toMatchObject({ estado: "ativo", commit: second })
  },
  installTimeout,
)
