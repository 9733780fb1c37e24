import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Script } from "node:vm"

/** Of the bundle's text. V8 compares only lengths, so it would accept a cache made from other code. */
declare const ORQ_BUNDLE_HASH: string

export interface Program {
  main(argv: ReadonlyArray<string>): Promise<number>
}

export const cacheFile = join(__dirname, `main-${ORQ_BUNDLE_HASH}-${process.version}.cache`)

const readCache = (): Buffer | undefined => {
  try {
    return readFileSync(cacheFile)
  } catch {
    return undefined
  }
}

/** Loads the bundle with V8's compiled code, if the install left some for this Node. That halves the start-up. */
export const loadBundle = (): { readonly program: Program; readonly script: Script } => {
  const filename = join(__dirname, "main.cjs")
  const source = `(function (module, require, __dirname) {${readFileSync(filename, "utf8")}\nreturn module.exports })`
  const script = new Script(source, { filename, cachedData: readCache() })
  const program: Program = script.runInThisContext()({}, require, __dirname)
  return { program, script }
}
