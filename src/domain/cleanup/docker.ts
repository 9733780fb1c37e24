import * as Either from "effect/Either"
import { shellWord } from "../text.ts"
import { type StoryRef, storyKey } from "../waves/refs.ts"
import type { Wave } from "../waves/wave.ts"
import type { DockerFacts, DockerKind, DockerObject } from "./facts.ts"
import {
  absent,
  type ItemDecision,
  type ItemResult,
  keep,
  leaveShared,
  type PlannedItem,
  unchecked,
} from "./planned-item.ts"

export type Label = readonly [key: string, value: string]

const composeProject = "com.docker.compose.project"

/** What makes a Docker object someone's. */
export interface Ownership {
  readonly label: Label
  /** Compose passes `labels:` only to containers, but names its project on all that it creates. */
  readonly compose?: Label | undefined
  readonly owns: (object: DockerObject) => boolean
}

/** By its label or, failing that, by its Compose project. */
const storyOf = ({ kind, labels }: DockerObject): string | undefined => {
  const [, project, ref] = (kind !== "docker_imagem" && /^orq-(.+)-(\d+)$/.exec(labels[composeProject] ?? "")) || []
  return labels["orq.us"] ?? (project && `${project}/${ref}`)
}

export const storyOwnership = (story: StoryRef, centralId: string): Ownership => ({
  label: ["orq.us", storyKey(story)],
  compose: [composeProject, `orq-${story.project}-${story.ref}`],
  owns: (object) => storyOf(object) === storyKey(story) && (object.labels["orq.central"] ?? centralId) === centralId,
})

/** An object that names a story goes with the wave only if that story is among the `finished`. */
export const waveOwnership = (
  { id, createdAt }: Pick<Wave, "id" | "createdAt">,
  centralId: string,
  finished: ReadonlyArray<string>,
): Ownership => ({
  label: ["orq.onda", String(id)],
  owns: (object) => {
    const { "orq.onda": wave, "orq.central": central } = object.labels
    const story = storyOf(object)
    // With no Central named, what is older than the wave is of another wave that had its number.
    const isOfThisCentral = central === undefined ? object.createdAt >= Date.parse(createdAt) : central === centralId
    return wave === String(id) && isOfThisCentral && (story === undefined || finished.includes(story))
  },
})

/** In the order of removal. */
export const dockerKinds: ReadonlyArray<DockerKind> = [
  "docker_container",
  "docker_rede",
  "docker_volume",
  "docker_imagem",
]

/** The labels to look for on objects of one kind. */
export const marksOn = (kind: DockerKind, { label, compose }: Ownership): ReadonlyArray<Label> =>
  compose && kind !== "docker_imagem" ? [label, compose] : [label]

export const isDockerFile = (path: string): boolean =>
  /(^|[/.])(Dockerfile|Containerfile)(\.[^/]*)?$|(^|\/)((docker-)?compose([.-][^/]*)?\.ya?ml|\.?devcontainer\.json)$/i.test(
    path,
  )

export const runsDocker = (log: string): boolean =>
  /\bdocker[ -](compose|run|create|build|buildx|volume|network|container)\b/.test(log)

/** Anyone's container carries the labels of the image that it was started from. */
const onlyInherits = ({ kind, labels, inherited }: DockerObject, ownership: Ownership): boolean => {
  const [project = "", name] = ownership.compose ?? []
  const number = "com.docker.compose.container-number"
  const madeByCompose = name !== undefined && labels[project] === name && number in labels && !(number in inherited)
  return (
    !madeByCompose &&
    !marksOn(kind, ownership).some(([key, value]) => labels[key] === value && inherited[key] !== value)
  )
}

const startsWith = (list: ReadonlyArray<string>, start: ReadonlyArray<string>): boolean =>
  start.every((each, index) => list[index] === each)

/** BuildKit records no parent, so descent is read from the layers and the steps. */
const isBuiltOn = (image: DockerObject, base: DockerObject): boolean =>
  base.kind === "docker_imagem" &&
  base.history.length < image.history.length &&
  startsWith(image.history, base.history) &&
  startsWith(image.layers, base.layers)

/** Anyone's image carries the labels of the one that it was built from. */
const inheritedFrom = (
  image: DockerObject,
  { label }: Ownership,
  all: ReadonlyArray<DockerObject>,
): DockerObject | undefined =>
  all.find(
    (base) =>
      base.wasTagged &&
      isBuiltOn(image, base) &&
      !image.history.slice(base.history.length).some((step) => step.includes("LABEL") && step.includes(`${label[0]}=`)),
  )

/** Compose puts its project in a name unless the file fixes one, which then every project that reads the file uses. */
const hasFixedName = ({ id, name = id, labels }: DockerObject): boolean => {
  const project = labels[composeProject]
  return project !== undefined && !`${name}_`.replaceAll("-", "_").includes(`${project.replaceAll("-", "_")}_`)
}

const sharing = (
  object: DockerObject,
  ownership: Ownership,
  all: ReadonlyArray<DockerObject>,
): ItemResult | undefined => {
  const { kind, id, name = id, tags } = object
  const leave = (reason: string, noun: string, names: ReadonlyArray<string>): ItemResult =>
    leaveShared(reason, `se ninguém mais precisa, rode \`docker ${noun} rm ${names.map(shellWord).join(" ")}\``)
  if (kind === "docker_container") return undefined
  if (kind !== "docker_imagem") {
    const noun = kind === "docker_rede" ? "network" : "volume"
    return hasFixedName(object)
      ? leave("tem nome fixo no Compose, e outros projetos podem usá-lo", noun, [name])
      : undefined
  }
  if (tags.length > 1)
    return leave(`tem várias tags, e o rótulo não diz de quem é cada uma: ${tags.join(", ")}`, "image", tags)
  const base = inheritedFrom(object, ownership, all)
  return base === undefined
    ? undefined
    : leave(`herdou o rótulo de ${base.tags[0] ?? base.id}, e pode ser de qualquer um`, "image", [tags[0] ?? id])
}

/** `all` are the owner's objects, whose containers go before the rest. */
export const judgeDocker = (
  object: DockerObject,
  ownership: Ownership,
  all: ReadonlyArray<DockerObject> = [],
): ItemDecision<DockerObject> => {
  if (!ownership.owns(object)) return keep("perdeu o rótulo depois de conferido")
  if (onlyInherits(object, ownership)) {
    return keep(
      "a imagem tem o mesmo rótulo, então o contêiner pode ser de qualquer um",
      `se ele não serve mais, rode \`docker rm -f ${object.id.slice(0, 12)}\``,
    )
  }
  const shared = sharing(object, ownership, all)
  if (shared) return shared
  const leaves = (id: string): boolean => all.some((other) => other.id === id && !onlyInherits(other, ownership))
  const user = object.users.find((id) => !leaves(id))?.slice(0, 12)
  return user
    ? keep(`está em uso pelo contêiner ${user}`, `se ele não serve mais, rode \`docker rm -f ${user}\``)
    : { removal: object }
}

export const planDocker = (
  ownership: Ownership,
  facts: DockerFacts,
  after: (object: DockerObject) => ReadonlyArray<PlannedItem<unknown>> = () => [],
): ReadonlyArray<PlannedItem<DockerObject>> => {
  if (facts === undefined || Either.isLeft(facts)) {
    const verdict = facts ? unchecked(facts.left, "suba o Docker ou corrija o acesso a ele") : absent
    return [{ kind: "docker", target: ownership.label.join("="), verdict, dependsOn: [] }]
  }
  const objects = facts.right.filter(ownership.owns)
  const steps = new Map<DockerObject, PlannedItem<DockerObject>>()
  // An image cannot go before those built on it.
  const order = (a: DockerObject, b: DockerObject): number =>
    dockerKinds.indexOf(a.kind) - dockerKinds.indexOf(b.kind) || b.history.length - a.history.length
  for (const object of objects.toSorted(order)) {
    const { kind, id, name, users } = object
    const holders = [...steps].filter(([other]) => users.includes(other.id) || isBuiltOn(other, object))
    steps.set(object, {
      kind,
      target: name === undefined ? id : `${id} (${name})`,
      verdict: judgeDocker(object, ownership, objects),
      dependsOn: [...after(object), ...holders.map(([, step]) => step)],
    })
  }
  return [...steps.values()]
}
