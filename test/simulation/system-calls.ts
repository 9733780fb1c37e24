// What a simulated process does to SQLite and to files is real. These wrappers tell the kernel of it.
import fs from "node:fs"
import { syncBuiltinESMExports } from "node:module"
import v8 from "node:v8"
import Sqlite from "better-sqlite3"
import { Kernel, type Process } from "./kernel.ts"

/** Replaces a method for simulated processes only. */
function intercept(owner, name: string, replacement: (process: Process, call: () => never, args, self) => unknown) {
  const original = owner[name]
  owner[name] = Object.assign(function (this: unknown, ...args: unknown[]) {
    const call = () => original.apply(this, args)
    return Kernel.running ? replacement(Kernel.running, call, args, this) : call()
  }, original)
}

const writing = new WeakSet<Sqlite.Database>()

function afterStatement(process: Process, { source, database, readonly }: Sqlite.Statement) {
  const { kernel } = process
  const ends = source === "COMMIT" || source === "ROLLBACK"
  if (source === "BEGIN IMMEDIATE") return void writing.add(database)
  if (!writing.has(database) || (readonly && !ends)) return
  if (ends) {
    writing.delete(database)
    kernel.hooks.transaction(process, source === "COMMIT")
    kernel.notify(`${database.name}-wal`, "change")
  }
  process.crashPoint(source.trim().split(/\s+/, 5).join(" "))
}

// Closing a connection in the middle of a transaction loses it, just as dying does.
intercept(Sqlite.prototype, "prepare", (process, prepare, _, database) => {
  process.resources.set(database, () => database.close())
  const statement: Sqlite.Statement = prepare()
  intercept(statement, statement.reader ? "all" : "run", (process, execute) => {
    const result = execute()
    afterStatement(process, statement)
    return result
  })
  return statement
})

// A dead process's descriptors are closed, which frees its locks.
intercept(fs, "openSync", (process, open) => {
  const descriptor = open()
  process.resources.set(descriptor, () => fs.closeSync(descriptor))
  return descriptor
})
intercept(fs, "closeSync", (process, close, [descriptor]) => {
  process.resources.delete(descriptor)
  return close()
})

// Events come late, and equal ones as one. Otherwise each commit would cost a whole pass of every controller.
intercept(fs, "watch", ({ kernel, resources }, _, args) => {
  const pending = new Map<string, () => void>()
  const notify = (event: string, name: string) => {
    const deliver = () => pending.delete(name) && args.at(-1)(event, name)
    if (!pending.has(name)) pending.set(name, kernel.after(kernel.dice.pick([0, 30, 300, 600, 900]), deliver))
  }
  const close = () => {
    kernel.watchers.delete(notify)
    for (const cancel of pending.values()) cancel()
  }
  kernel.watchers.set(notify, args[0])
  resources.set(notify, close)
  return { close }
})

// Node's thread pool would finish these in an order of its own.
const reads = ["lstat", "stat", "readdir", "readlink", "readFile", "realpath"]
const writes = ["cp", "copyFile", "utimes", "mkdir", "symlink", "chmod", "rename", "rm", "rmdir", "unlink", "writeFile"]
for (const name of [...reads, ...writes]) {
  intercept(fs.promises, name, async (process, _, args) => {
    const result = fs[`${name}Sync`](...args)
    if (writes.includes(name)) {
      process.kernel.hooks.effect()
      process.crashPoint(name)
    }
    return process.alive ? result : new Promise(() => {})
  })
}
// orq opens a file this way only to flush it, and no simulated kill loses the page cache.
intercept(fs.promises, "open", async () => ({ sync: async () => {}, close: async () => {} }))

// Some promises need the event loop, as a lazy import does. The kernel runs nothing else until they settle.
const { then } = Promise.prototype
intercept(Promise.prototype, "then", (process, chain) => {
  const promise = chain()
  const settled = () => process.promises--
  process.promises++
  then.call(promise, settled, settled)
  return promise
})

// A resident process turns the optimising compiler off, and here that would be everybody's.
intercept(v8, "setFlagsFromString", () => {})

syncBuiltinESMExports()
