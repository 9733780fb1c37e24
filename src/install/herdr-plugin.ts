import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Herdr } from "../adapters/herdr/herdr.ts"
import { readResult } from "../adapters/herdr/reply.ts"
import { key } from "../domain/schema.ts"
import type { SourceFailure } from "../domain/sources/source-failure.ts"

const Plugin = Schema.Struct({
  id: key("plugin_id", Schema.String),
  enabled: Schema.Boolean,
  root: key("plugin_root", Schema.String),
  source: Schema.optional(Schema.Struct({ kind: Schema.String })),
})
export type Plugin = typeof Plugin.Type

/** Our plugin's registration, asked of the binary, which answers even with no server. */
export const registeredPlugin: Effect.Effect<Plugin | undefined, SourceFailure, Herdr> = Herdr.pipe(
  Effect.flatMap((herdr) => herdr.run(["plugin", "list", "--json"])),
  Effect.flatMap((output) => readResult(output, Schema.Struct({ plugins: Schema.Array(Plugin) }))),
  Effect.map(({ plugins }) => plugins.find(({ id }) => id === "orq")),
)

export const launcherOf = ({ root }: Plugin): string => join(root, "bin/orq")

export const isLinked = ({ source }: Plugin): boolean => source?.kind === "local"
