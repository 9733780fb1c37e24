import { closeSync, constants, lstatSync, openSync, readlinkSync } from "node:fs"
import { isAbsolute } from "node:path"

const maxLinks = 40

/** The path of an open file, or of an entry of an open folder. No later rename or link can lead it elsewhere. */
export const pathOf = (descriptor: number, name = ""): string => `/proc/self/fd/${descriptor}${name && `/${name}`}`

const leavesRoot = (): Error =>
  new Error("symlink_fora_da_raiz: o caminho passa por um link absoluto, ou por um que sai da raiz de trabalho")

/**
 * Opens what is at `segments` below `root` for reading, without blocking on a FIFO, and closes it after `use`. Each step
 * is opened from the one before, and links are followed here, only while they are relative and stay inside. It throws.
 */
export const withConfined = <A>(root: string, segments: ReadonlyArray<string>, use: (descriptor: number) => A): A => {
  const top = openSync(root, constants.O_RDONLY | constants.O_DIRECTORY)
  const below: Array<number> = []
  const pending = [...segments]
  let links = 0
  try {
    for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
      const path = pathOf(below.at(-1) ?? top, name)
      if (name === "" || name === ".") continue
      if (name === "..") {
        const left = below.pop()
        if (left === undefined) throw leavesRoot()
        closeSync(left)
      } else if (lstatSync(path).isSymbolicLink()) {
        const target = readlinkSync(path)
        if (isAbsolute(target)) throw leavesRoot()
        if (++links > maxLinks) throw new Error("os links do caminho formam um ciclo")
        pending.unshift(...target.split("/"))
      } else {
        below.push(openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK))
      }
    }
    return use(below.at(-1) ?? top)
  } finally {
    for (const descriptor of [top, ...below]) closeSync(descriptor)
  }
}
