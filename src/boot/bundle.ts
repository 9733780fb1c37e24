import { readFileSync, renameSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Script } from "node:vm"

/** Of the bundles' text. V8 compares only lengths, so it would accept a cache made from other code. */
declare const ORQ_BUNDLE_HASH: string

/** The names of the files in src/cli/frequent. */
declare const ORQ_FREQUENT: ReadonlyArray<string>

/** A command that agents run all day has a bundle of its own, which has far less to load than `main`. */
export const frequentBundle = ([noun, verb]: ReadonlyArray<string>): string | undefined =>
  ORQ_FREQUENT.find((name) => name === `${noun}-${verb}`)

export interface Bundle {
  /** Gives the exit code, or undefined to leave the command to the whole program. */
  readonly main: (argv: ReadonlyArray<string>) => Promise<number | undefined>
  /** Saves the code that V8 has compiled so far. */
  readonly saveCache: () => void
}

const readIfPresent = (path: string): Buffer | undefined => {
  try {
    return readFileSync(path)
  } catch {
    return undefined
  }
}

/** Loads a bundle with V8's compiled code, if the install left some for this Node. That halves the start-up. */
export const loadBundle = (name: string): Bundle => {
  const filename = join(__dirname, `${name}.cjs`)
  const cacheFile = join(__dirname, `${name}-${ORQ_BUNDLE_HASH}-${process.version}.cache`)
  const source = `(function (module, require, __dirname) {${readFileSync(filename, "utf8")}\nreturn module.exports })`
  const script = new Script(source, { filename, cachedData: readIfPresent(cacheFile) })
  const { main }: Pick<Bundle, "main"> = script.runInThisContext()({}, require, __dirname)
  return {
    main,
    saveCache: () => {
      writeFileSync(`${cacheFile}.${process.pid}`, script.createCachedData())
      renameSync(`${cacheFile}.${process.pid}`, cacheFile)
    },
  }
}
