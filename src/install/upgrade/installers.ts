import { readdirSync, renameSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { Herdr } from "../../adapters/herdr/herdr.ts"
import type { OrqError } from "../../domain/errors.ts"
import {
  done,
  githubRepository,
  type StepResult,
  short,
  skipped,
  withoutCredentials,
} from "../../domain/plugin/upgrade.ts"
import { isSameCommit } from "../../domain/plugin/version-report.ts"
import { failure, type SourceFailure } from "../../domain/sources/source-failure.ts"
import { shellWord } from "../../domain/text.ts"
import { onFile } from "../../system/files.ts"
import { runProcess } from "../../system/process.ts"
import { Settings } from "../../system/settings.ts"
import { Tools } from "../../system/tools.ts"
import { isLinked, type Plugin } from "../herdr-plugin.ts"
import { probe } from "../probe.ts"
import { findToolchain, type Toolchain } from "../toolchain.ts"
import { announced, type Progress } from "./progress.ts"
import { type Source, temporaryDirectory, unable } from "./source.ts"

type Installing<R = never> = Effect.Effect<StepResult, OrqError | SourceFailure, R | Settings | Progress>

/** A build explains its failure at the end of a long output, so that is the part to keep. */
const runBuild = (
  { env }: Toolchain,
  cwd: string,
  program: string,
  ...args: ReadonlyArray<string>
): Effect.Effect<void, SourceFailure> =>
  Effect.flatMap(runProcess(program, args, { env, cwd, timeout: "10 minutes" }), ({ exitCode, stdout, stderr }) => {
    const ending = (stderr.trim() || stdout).replace(/\s+/g, " ").slice(-600)
    return exitCode === 0
      ? Effect.void
      : failure("indisponivel", `${basename(program)} ${args[0]} saiu com ${exitCode}: ${ending}`)
  })

const swap = (root: string, replacement: string, discarded: string): void => {
  renameSync(root, discarded)
  try {
    renameSync(replacement, root)
  } catch (thrown) {
    renameSync(discarded, root)
    throw thrown
  }
}

/**
 * Replaces the global package at `root`. The new one is installed beside it, tried, and only then renamed into place:
 * agents keep calling `orq` meanwhile, and a failure leaves the old one whole.
 */
export const installPackage = ({ directory, commit }: Source, root: string): Installing =>
  Effect.gen(function* () {
    const toolchain = yield* findToolchain(yield* Settings)
    const staging = yield* temporaryDirectory(dirname(root), ".orq-upgrade-")
    const staged = join(staging, "lib/node_modules/orq")
    const node = (script: string): Effect.Effect<void, SourceFailure> =>
      runBuild(toolchain, directory, toolchain.node, script)
    const npm = (...args: ReadonlyArray<string>): Effect.Effect<void, SourceFailure> =>
      runBuild(toolchain, directory, toolchain.npm, ...args, "--ignore-scripts", "--no-audit", "--no-fund")

    yield* announced("baixando as dependências", npm("ci", "--include=dev"))
    yield* announced(
      "construindo o pacote",
      Effect.zipRight(node("scripts/build.mjs"), npm("pack", "--pack-destination", staging)),
    )
    const [tarball = ""] = yield* onFile(staging, () => readdirSync(staging))
    yield* announced("instalando o pacote", npm("install", "--global", "--prefix", staging, join(staging, tarball)))
    yield* announced("preparando os addons", node(join(staged, "scripts/setup.mjs")))
    const report = yield* probe([join(staged, "plugin/bin/orq")])
    if (!isSameCommit(report.commit, commit)) return yield* unable(`o pacote construído não diz ser ${short(commit)}`)
    yield* onFile(root, () => swap(root, staged, join(staging, "previous")))
    return done(`${root} está em ${short(commit)}`)
  }).pipe(Effect.scoped)

export const installPlugin = ({ origin, commit, directory }: Source, plugin: Plugin): Installing<Tools | Herdr> =>
  Effect.gen(function* () {
    if (isLinked(plugin)) {
      const root = shellWord(plugin.root)
      return skipped(`o plugin é um link; rode \`git -C ${root} pull && sh ${root}/build.sh\` e repita o upgrade`)
    }
    const repository = githubRepository(origin)
    if (repository === undefined) {
      const steps = "rode `herdr plugin uninstall orq` e, num clone, `sh plugin/build.sh && herdr plugin link plugin`"
      return skipped(`o Herdr só instala do GitHub, e a origem é ${withoutCredentials(origin)}; ${steps}`)
    }
    const toolchain = yield* findToolchain(yield* Settings)
    const { path: herdr } = yield* (yield* Tools).find("herdr")
    const install = ["plugin", "install", `${repository}/plugin`, "--ref", commit, "--yes"]
    yield* announced("instalando o plugin", runBuild(toolchain, directory, herdr, ...install))
    // Installing enables it.
    if (!plugin.enabled) yield* (yield* Herdr).run(["plugin", "disable", "orq"])
    return done(`${repository}/plugin está em ${short(commit)}`)
  })
