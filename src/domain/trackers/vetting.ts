import * as Arr from "effect/Array"

export interface Person {
  /** What the forge's permission check takes. */
  readonly id: string
  readonly login: string
}

export interface IssueEvent {
  /** Undefined for an account that was deleted. */
  readonly by: Person | undefined
  /** Epoch milliseconds. */
  readonly at: number
}

export interface IssueHistory {
  readonly hasLabel: boolean
  /** The times that the motor's label was put on it, oldest first. */
  readonly labellings: ReadonlyArray<IssueEvent>
  /** The changes of its title and its text. */
  readonly edits: ReadonlyArray<IssueEvent>
}

export interface Responsible {
  readonly person: Person | undefined
  readonly act: "rotulada" | "editada"
}

/**
 * Who answers for what an issue says now: whoever last labelled it, and all who edited it from then on. An edit in
 * the label's own second counts, since the forge does not say which came first.
 */
export const responsibleFor = ({ labellings, edits }: IssueHistory): ReadonlyArray<Responsible> => {
  const labelling = labellings.at(-1)
  const later = edits.filter(({ at }) => !(labelling && at < labelling.at))
  const all: ReadonlyArray<Responsible> = [
    { person: labelling?.by, act: "rotulada" },
    ...later.map(({ by }) => ({ person: by, act: "editada" as const })),
  ]
  return Arr.dedupeWith(all, (a, b) => a.person?.id === b.person?.id)
}
