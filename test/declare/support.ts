import { writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as ManagedRuntime from "effect/ManagedRuntime"
import { onTestFinished } from "vitest"
import { parseStoryQuery } from "../../src/domain/waves/refs.ts"
import { Database, read, write } from "../../src/store/db/database.ts"
import { storeMergeRequests } from "../../src/store/deliveries/observed.ts"
import { storeHerdrSession } from "../../src/store/herdr/session-cache.ts"
import { findStory } from "../../src/store/waves/stories.ts"
import { Environment } from "../../src/system/settings.ts"
import type { Orq } from "../support/orq.ts"

/** Writes a file under the installation's HOME, which is also its working directory, and gives its name. */
export function file(orq: Orq, content: string | Uint8Array, name = "ondas.yaml") {
  writeFileSync(join(orq.home, name), content)
  return name
}

/** A file of `loja`, whose waves are given as YAML flow maps. */
export const waves = (...entries: string[]) =>
  `versao: 1\ncoordenador: loja\nprojeto: loja\nondas:\n${entries.map((entry) => `  - ${entry}\n`).join("")}`

/** The installation's database, opened in this process. */
export function storeOf(orq: Orq) {
  const runtime = ManagedRuntime.make(Layer.provide(Database.Default, Layer.succeed(Environment, orq.env)))
  onTestFinished(() => runtime.dispose())
  const store = {
    read: (query) => runtime.runPromise(read(query)),
    write: (query) => runtime.runPromise(write(query)),
    /** Writes what `edit` makes of a story. */
    onStory: (ref: string, edit) => store.write(Effect.flatMap(Effect.flatMap(parseStoryQuery(ref), findStory), edit)),
    /** As the MR observer would. */
    observe: (url: string, observed: object) =>
      store.write(
        storeMergeRequests(
          new Map([[url, { state: "aberta", pipeline: null, approval: null, conflict: null, ...observed }]]),
        ),
      ),
    /** As the Herdr observer would; `shell` is a pane with no agent. */
    seePanes: (statuses: Record<string, string>) => {
      const panes = Object.entries(statuses).map(([id, status]) => [
        id,
        {
          id,
          workspaceId: "w1",
          tokens: {},
          ...(status === "shell" ? { status: "unknown" } : { status, agent: "claude" }),
        },
      ])
      return store.write(storeHerdrSession({ panes: new Map(panes), workspaces: new Map() }))
    },
  }
  return store
}

export const eventTypes = (orq: Orq) => orq.sql("SELECT tipo FROM evento ORDER BY id").map(({ tipo }) => tipo)

export const pull = (number: number) => `https://github.com/loja/api/pull/${number}`
