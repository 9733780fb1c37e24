import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { environmentOf } from "../../src/system/procfs.ts"
import { root } from "../support/orq.ts"
import { installer, installTimeout } from "./installer.ts"
import { writeFile, writeScript } from "./machine.ts"
import { background, isAlive } from "./processes.ts"

const github = "https://github.com/acme/orq.git"

/**
 * npm itself, except that an `npm ci` with the arguments and the lock file of an earlier one gets links to what that one
 * unpacked. This test would otherwise spend most of its time unpacking the same files six times.
 */
const rememberingNpm = `set -e
if [ "$1" = "$REFUSED_NPM_COMMAND" ]; then exit 1; fi
if [ "$1" != ci ]; then exec npm "$@"; fi
kept="$HOME/unpacked-$(echo "$*" | cat - package.json package-lock.json | cksum | tr -d ' ')"
if [ -d "$kept" ]; then exec cp -al "$kept" node_modules; fi
npm "$@"
cp -al node_modules "$kept"
# npm would rewrite this file in place, under every link to it.
rm "$kept/.package-lock.json"`

test(
  "upgrades between real commits under a running daemon, and falls back when the new one fails",
  async () => {
    const { home, stateDir, env, prefix, origin, first, attempt, run, orq } = installer()
    // Herdr installs only from GitHub, so git is told where that repository really is.
    writeFile(join(home, ".gitconfig"), `[url "${origin.url}"]\n\tinsteadOf = ${github}\n`)
    const npm = { ORQ_NPM_BIN: writeScript(join(home, "npm"), rememberingNpm) }
    const borrowed = { ...npm, ORQ_SQLITE_PRONTO: join(root, "node_modules/better-sqlite3") }
    const plugin = async () =>
      JSON.parse(await run("herdr", ["plugin", "list", "--json"])).result.plugins[0].plugin_root
    async function upgrade(more = {}) {
      const { exitCode, stdout } = await attempt("orq", ["upgrade"], { ...npm, ...more })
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
    const failing = await upgrade({ REFUSED_NPM_COMMAND: "install" })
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
