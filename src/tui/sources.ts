import { age } from "../domain/age.ts"
import type { StoredCondition } from "../domain/attention/condition.ts"
import { openStories, type Snapshot } from "../domain/snapshot.ts"
import { SourceName } from "../domain/sources/observation.ts"
import type { Story } from "../domain/waves/story.ts"
import { dot } from "./marks.ts"
import type { CentralFacts } from "./model.ts"
import { joined, type Line, muted, span } from "./text.ts"

/** The same facts, after the sources were asked again and said nothing new. */
export const withAges = (
  facts: CentralFacts,
  answeredAt: Readonly<Record<SourceName, string | null>>,
): CentralFacts => {
  const { sources } = facts.snapshot
  const aged = (name: SourceName): Snapshot["sources"][SourceName] => ({
    ...sources[name],
    updatedAt: answeredAt[name] ?? sources[name].updatedAt,
  })
  return {
    ...facts,
    snapshot: { ...facts.snapshot, sources: { herdr: aged("herdr"), mr: aged("mr"), taiga: aged("taiga") } },
  }
}

/**
 * Taiga is tried for any project that `projetos.yaml` does not list. If its client is missing and has never answered,
 * nobody meant to use it, and that is no failure to show.
 */
export const withoutUnusedTracker = (snapshot: Snapshot, trackers: CentralFacts["trackers"]): Snapshot => {
  const inUse = new Set([
    ...trackers.keys(),
    ...openStories(snapshot).flatMap((each) => (each.tracker.updatedAt ? each.project : [])),
  ])
  const isNoise = ({ controller, key, reason }: StoredCondition): boolean =>
    controller === "taiga" && reason === "ferramenta_ausente" && !inUse.has(key)
  const quiet = (story: Story): Story =>
    story.tracker.error?.class === "ferramenta_ausente" && !inUse.has(story.project)
      ? { ...story, tracker: { ...story.tracker, error: null } }
      : story
  return {
    ...snapshot,
    conditions: snapshot.conditions.filter((condition) => !isNoise(condition)),
    coordinators: snapshot.coordinators.map((coordinator) => ({
      ...coordinator,
      waves: coordinator.waves.map((wave) => ({ ...wave, stories: wave.stories.map(quiet) })),
    })),
  }
}

interface Source {
  readonly label: string
  readonly updatedAt: string | null
  readonly error: string | undefined
}

/** Herdr counts once something has a pane, a forge once a story has an MR, and a tracker once it is declared or heard from. */
const sourcesInUse = ({ snapshot, trackers }: CentralFacts): ReadonlyArray<Source> => {
  const { sources, conditions, coordinators } = snapshot
  const stories = openStories(snapshot)
  const declared = [...new Set(stories.flatMap(({ project }) => trackers.get(project) ?? []))].filter(
    (name) => name !== "nenhum",
  )
  return SourceName.literals.flatMap((name) => {
    // Only a suspension is the source's own error; an outage or a missing tool is its observer's condition.
    const reason = conditions.find(({ controller }) => controller === name)?.reason
    const error = sources[name].error?.code ?? (reason === "ferramenta_ausente" ? "binario_ausente" : reason)
    const { updatedAt } = sources[name]
    const isUsed = {
      herdr: (updatedAt !== null && !error) || [...coordinators, ...stories].some(({ paneId }) => paneId),
      mr: stories.some(({ mergeRequests }) => mergeRequests.length > 0),
      taiga: declared.length > 0 || error !== undefined || stories.some(({ tracker }) => tracker.updatedAt),
    }[name]
    const label = name === "taiga" && declared.length > 0 ? declared.join("+") : name
    return isUsed ? [{ label, updatedAt, error }] : []
  })
}

/** From the fullest wording to the shortest, which names only the sources that are failing. */
export const sourceChoices = (facts: CentralFacts, now: number): ReadonlyArray<Line> => {
  const all = sourcesInUse(facts)
  const failing = all.filter(({ error }) => error)
  const describe = (among: typeof all, { withAge, withCode }: { withAge: boolean; withCode: boolean }): Line =>
    joined(
      dot,
      among.map(({ label, updatedAt, error }) => [
        muted(withAge ? `${label} ${updatedAt ? age(updatedAt, now) : "–"}` : label),
        ...(error ? [span(withCode ? ` ✗ ${error}` : " ✗", { colour: "red" })] : []),
      ]),
    )
  return [
    describe(all, { withAge: true, withCode: true }),
    describe(failing, { withAge: true, withCode: true }),
    describe(failing, { withAge: false, withCode: true }),
    describe(failing, { withAge: false, withCode: false }),
  ]
}
