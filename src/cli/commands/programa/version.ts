import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { key } from "../../../domain/schema.ts"
import { centralTrack, extTrack } from "../../../store/db/migration-tracks.ts"
import { build } from "../../../system/build.ts"
import { command } from "../../kit/command.ts"

const Version = Schema.Struct({
  version: key("versao", Schema.String),
  commit: Schema.optional(Schema.String),
  schema: Schema.Int,
  extSchema: key("schema_ext", Schema.Int),
})

export const version = command({
  summary: "Mostra a versão, o commit e o schema.",
  example: "orq version --output json",
  input: {},
  services: Layer.empty,
  run: (_, { print }) =>
    print(Version, { ...build, schema: centralTrack.migrations.length, extSchema: extTrack.migrations.length }, () => [
      `orq ${build.version}`,
    ]),
})
