import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { dockerKinds, marksOn, type Ownership } from "../domain/cleanup/docker.ts"
import type { BindMount, DockerKind, DockerObject } from "../domain/cleanup/facts.ts"
import { maybe } from "../domain/schema.ts"
import { failure, type SourceFailure, unreadable } from "../domain/sources/source-failure.ts"
import { excerpt } from "../domain/text.ts"
import { describeExit } from "../system/process.ts"
import { Tools } from "../system/tools.ts"

type Asking<A> = Effect.Effect<A, SourceFailure, Tools>

const commands: Record<DockerKind, { readonly noun: string; readonly list: ReadonlyArray<string> }> = {
  docker_container: { noun: "container", list: ["ps", "-aq", "--no-trunc"] },
  docker_rede: { noun: "network", list: ["network", "ls", "-q", "--no-trunc"] },
  docker_volume: { noun: "volume", list: ["volume", "ls", "-q"] },
  docker_imagem: { noun: "image", list: ["image", "ls", "-aq", "--no-trunc"] },
}

/** A bare "no such" would also match the socket that is missing when the engine is down. */
const absence = /no such (container|volume|network|image|object)|network \S+ not found/i

const noEngine = /(cannot|failed to|while trying to) connect to the docker|error during connect/i

/** Whether the call failed because no engine answered. */
export const isEngineDown = ({ message }: SourceFailure): boolean => noEngine.test(message)

const docker = (args: ReadonlyArray<string>): Asking<string> =>
  Effect.gen(function* () {
    const result = yield* (yield* Tools).run("docker", args, { timeout: "2 minutes" })
    if (result.exitCode === 0) return result.stdout
    return yield* failure(
      absence.test(result.stderr) ? "nao_encontrado" : "indisponivel",
      describeExit("docker", result),
    )
  })

const unlessAbsent = <A>(call: Asking<A>): Asking<A | undefined> =>
  Effect.catchIf(
    call,
    (cause) => cause.class === "nao_encontrado",
    () => Effect.succeed(undefined),
  )

const idsOf = (kind: DockerKind, filters: ReadonlyArray<string>): Asking<ReadonlyArray<string>> =>
  Effect.flatMap(docker([...commands[kind].list, ...filters.flatMap((filter) => ["--filter", filter])]), (output) => {
    const ids = output.split("\n").filter(Boolean)
    return ids.every((id) => /^[A-Za-z0-9][\w.:-]*$/.test(id))
      ? Effect.succeed(ids)
      : unreadable(`docker: lista inesperada: ${excerpt(output)}`)
  })

const Labels = maybe(Schema.Record({ key: Schema.String, value: Schema.String }))
const Inspected = Schema.Struct({
  Name: maybe(Schema.String),
  Labels,
  Config: maybe(Schema.Struct({ Labels })),
  Image: maybe(Schema.String),
  Created: maybe(Schema.String),
  CreatedAt: maybe(Schema.String),
  RootFS: maybe(Schema.Struct({ Layers: maybe(Schema.Array(Schema.String)) })),
  Mounts: maybe(Schema.Array(Schema.Struct({ Type: maybe(Schema.String), Source: maybe(Schema.String) }))),
  RepoTags: maybe(Schema.Array(Schema.String)),
  Metadata: maybe(Schema.Struct({ LastTagTime: maybe(Schema.String) })),
})

const inspect = (kind: DockerKind, id: string): Asking<typeof Inspected.Type | undefined> =>
  docker([commands[kind].noun, "inspect", id]).pipe(
    Effect.flatMap((output) =>
      Effect.mapBoth(Schema.decodeUnknown(Schema.parseJson(Schema.Tuple(Inspected)))(output), {
        onFailure: () => unreadable(`docker: resposta inesperada: ${excerpt(output)}`),
        onSuccess: ([inspected]) => inspected,
      }),
    ),
    unlessAbsent,
  )

const historyOf = (image: string): Asking<ReadonlyArray<string>> =>
  Effect.map(
    unlessAbsent(
      docker([
        "image",
        "history",
        "--no-trunc",
        "--human=false",
        "--format",
        "{{.CreatedAt}} {{json .CreatedBy}}",
        image,
      ]),
    ),
    (output = "") => output.split("\n").filter(Boolean).toReversed(),
  )

/** Undefined if it no longer exists. */
export const readDockerObject = (kind: DockerKind, id: string): Asking<DockerObject | undefined> =>
  Effect.gen(function* () {
    const found = yield* inspect(kind, id)
    if (found === undefined) return undefined
    const image = kind === "docker_container" && found.Image ? yield* inspect("docker_imagem", found.Image) : undefined
    const usedBy = {
      docker_container: [],
      // A container that never started knows its network only by name.
      docker_rede: [`network=${id}`, `network=${found.Name}`],
      docker_volume: [`volume=${id}`],
      docker_imagem: [`ancestor=${id}`],
    }[kind]
    return {
      kind,
      id,
      name: kind === "docker_volume" ? undefined : found.Name?.replace(/^\//, ""),
      labels: found.Config?.Labels ?? found.Labels ?? {},
      inherited: image?.Config?.Labels ?? {},
      users: usedBy.length === 0 ? [] : yield* idsOf("docker_container", usedBy),
      tags: found.RepoTags ?? [],
      // The engine writes "never" as the year 1.
      wasTagged: Boolean(found.RepoTags?.length) || Date.parse(found.Metadata?.LastTagTime ?? "") > 0,
      createdAt: Date.parse(found.Created ?? found.CreatedAt ?? ""),
      layers: found.RootFS?.Layers ?? [],
      history: kind === "docker_imagem" ? yield* historyOf(id) : [],
    }
  })

export const findDockerObjects = (ownership: Ownership): Asking<ReadonlyArray<DockerObject>> =>
  Effect.forEach(dockerKinds, (kind) =>
    Effect.gen(function* () {
      // Two label filters in one call would both have to match.
      const ids = yield* Effect.forEach(marksOn(kind, ownership), (mark) => idsOf(kind, [`label=${mark.join("=")}`]))
      const objects = yield* Effect.forEach(new Set(ids.flat()), (id) => readDockerObject(kind, id), { concurrency: 4 })
      return objects.flatMap((object) => object ?? [])
    }),
  ).pipe(Effect.map((kinds) => kinds.flat()))

/** Of every running container, whoever's it is. */
export const findBindMounts: Asking<ReadonlyArray<BindMount>> = Effect.gen(function* () {
  const mountsOf = (container: string): Asking<ReadonlyArray<BindMount>> =>
    Effect.map(inspect("docker_container", container), (found) =>
      (found?.Mounts ?? []).flatMap(({ Type, Source }) =>
        Type === "bind" && Source ? [{ container, source: Source }] : [],
      ),
    )
  const running = yield* idsOf("docker_container", ["status=running", "status=paused", "status=restarting"])
  return (yield* Effect.forEach(running, mountsOf, { concurrency: 4 })).flat()
})

const removalOptions: Record<DockerKind, ReadonlyArray<string>> = {
  docker_container: ["-f", "-v"],
  docker_rede: [],
  docker_volume: [],
  docker_imagem: ["--no-prune"],
}

/** Only a container is forced, which stops it. Nothing is pruned. False for an image that another is built on. */
export const removeDockerObject = ({ kind, id }: DockerObject): Asking<boolean> =>
  unlessAbsent(docker([commands[kind].noun, "rm", ...removalOptions[kind], id])).pipe(
    Effect.as(true),
    Effect.catchIf(
      ({ message }) => message.includes("dependent child images"),
      () => Effect.succeed(false),
    ),
  )
