import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { OrqError } from "../../domain/errors.ts"
import { NullableString } from "../../domain/schema.ts"
import { ensureDirectory, readTextIfExists, writeAtomically } from "../files.ts"

export const webFolder = (stateDir: string): string => join(stateDir, "web")

interface JsonFile<A> {
  /** Undefined if it is missing or damaged. */
  readonly read: (stateDir: string) => Effect.Effect<A | undefined, OrqError>
  readonly write: (stateDir: string, value: A | undefined) => Effect.Effect<void, OrqError>
}

const jsonFile = <A, I>(name: string, schema: Schema.Schema<A, I>): JsonFile<A> => {
  const json = Schema.parseJson(Schema.OptionFromNullOr(schema))
  return {
    read: (stateDir) =>
      Effect.map(readTextIfExists(join(webFolder(stateDir), name)), (text) =>
        text ? Option.getOrUndefined(Option.flatten(Schema.decodeOption(json)(text))) : undefined,
      ),
    write: (stateDir, value) =>
      Effect.zipRight(
        ensureDirectory(webFolder(stateDir)),
        writeAtomically(join(webFolder(stateDir), name), Schema.encodeSync(json)(Option.fromNullable(value))),
      ),
  }
}

/** The settings that the last daemon was given, by name, for the next one to start with. */
export const keptSettings = jsonFile("settings.json", Schema.Record({ key: Schema.String, value: Schema.String }))

/** What `orq web` asks of this daemon and of later ones: the Central on a port, and the address that people use. */
export const portRequest = jsonFile("request.json", Schema.Struct({ address: Schema.String, url: NullableString }))

/** The daemon's answer. */
export const serving = jsonFile(
  "serving.json",
  Schema.Struct({
    pid: Schema.Int,
    /** `host:port`. */
    port: Schema.String,
    /** It also serves a socket, whose proxy does the login. */
    proxied: Schema.Boolean,
    url: NullableString,
  }),
)

/** Without `ORQ_WEB_URL`, the address that `orq web` was given, or else the port that this process serves. */
export const servedUrl = (stateDir: string): Effect.Effect<string | undefined, OrqError> =>
  Effect.zipWith(portRequest.read(stateDir), serving.read(stateDir), (request, served) =>
    served?.pid === process.pid ? (request?.url ?? `http://${served.port}`) : undefined,
  )
