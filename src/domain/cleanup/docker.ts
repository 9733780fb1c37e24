import * as Either from "effect/Either"
import { type StoryRef, storyKey } from "../waves/refs.ts"
import type { DockerFacts, DockerKind, DockerObject } from "./facts.ts"
import { absent, keep, type PlannedItem, type Verdict } from "./planned-item.ts"

export type Label = readonly [key: string, value: string]

/** What makes a Docker object someone's. */
export interface Ownership {
  readonly label: Label
  /** Compose passes `labels:` only to containers, but names its project on all that it creates. */
  readonly compose?: Label | undefined
}

export const storyOwnership = (story: StoryRef): Ownership => ({
  label: ["orq.us", storyKey(story)],
  compose: ["com.docker.compose.project", `orq-${story.project}-${story.ref}`],
})

export const waveOwnership = (id: number): Ownership => ({ label: ["orq.onda", String(id)] })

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

/** A label that names another owner outweighs the Compose project. */
const isMarked = ({ kind, labels }: DockerObject, ownership: Ownership): boolean => {
  const [key, value] = ownership.label
  return key in labels ? labels[key] === value : marksOn(kind, ownership).some(([name, mark]) => labels[name] === mark)
}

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

/** `leaving` are the containers that go before it. */
export const judgeDocker = (
  object: DockerObject,
  ownership: Ownership,
  leaving: ReadonlyArray<string> = [],
): Verdict<DockerObject> => {
  if (!isMarked(object, ownership)) return keep("perdeu o rótulo depois de conferido")
  if (onlyInherits(object, ownership)) {
    return keep(
      "a imagem tem o mesmo rótulo, então o contêiner pode ser de qualquer um",
      `se ele não serve mais, rode \`docker rm -f ${object.id.slice(0, 12)}\``,
    )
  }
  const user = object.users.find((id) => !leaving.includes(id))?.slice(0, 12)
  return user
    ? keep(`está em uso pelo contêiner ${user}`, `se ele não serve mais, rode \`docker rm -f ${user}\``)
    : { removal: object }
}

export const planDocker = (
  ownership: Ownership,
  facts: DockerFacts,
  after: ReadonlyArray<PlannedItem<unknown>> = [],
): ReadonlyArray<PlannedItem<DockerObject>> => {
  if (facts === undefined || Either.isLeft(facts)) {
    const verdict = facts ? keep(facts.left, "suba o Docker ou corrija o acesso a ele") : absent
    return [{ kind: "docker", target: ownership.label.join("="), verdict, dependsOn: [] }]
  }
  const objects = facts.right.filter((object) => isMarked(object, ownership))
  const depth = ({ parent }: DockerObject): number => {
    const above = objects.find(({ id }) => id === parent)
    return above ? 1 + depth(above) : 0
  }
  const leaving = objects
    .filter((object) => object.kind === "docker_container" && "removal" in judgeDocker(object, ownership))
    .map(({ id }) => id)

  const steps = new Map<DockerObject, PlannedItem<DockerObject>>()
  // An image cannot go before its children.
  const order = (a: DockerObject, b: DockerObject): number =>
    dockerKinds.indexOf(a.kind) - dockerKinds.indexOf(b.kind) || depth(b) - depth(a)
  for (const object of objects.toSorted(order)) {
    const { kind, id, name, users } = object
    const holders = [...steps].filter(([other]) => users.includes(other.id) || other.parent === id)
    steps.set(object, {
      kind,
      target: name === undefined ? id : `${id} (${name})`,
      verdict: judgeDocker(object, ownership, leaving),
      dependsOn: [...after, ...holders.map(([, step]) => step)],
    })
  }
  return [...steps.values()]
}
