import type { MergeRequestNamer } from "../domain/deliveries/merge-request-names.ts"
import type { Question } from "../domain/questions/question.ts"
import type { Snapshot } from "../domain/snapshot.ts"
import type { JournalEvent } from "../domain/waves/journal.ts"
import type { StoryKey } from "../domain/waves/refs.ts"
import type { Draft } from "./draft.ts"
import type { Request } from "./request.ts"
import type { Line } from "./text.ts"

/** What was last read from the host. */
export interface CentralFacts {
  readonly snapshot: Snapshot
  readonly daemonRunning: boolean
  /** The recent events of the story whose details are open. */
  readonly journal: ReadonlyArray<JournalEvent>
  /** The Markdown of that story's open questions, by question key. */
  readonly details: ReadonlyMap<string, string>
  /** The tracker that each project of `projetos.yaml` declares. */
  readonly trackers: ReadonlyMap<string, string>
  readonly webUrl: string | undefined
}

/** The stories that can be folded into one row. */
export const folds = ["wait", "done"] as const
export type Fold = (typeof folds)[number]

/** Something that can be selected. */
export interface Item {
  readonly key: string
  readonly paneId: string | null
  readonly story: StoryKey | null
  /** The question that `a` answers. */
  readonly question: Question | undefined
  /** On the row that stands for folded stories. */
  readonly fold?: Fold
}

/** One line of a page. It is drawn only if it comes into view. */
export interface Row {
  readonly item?: Item
  readonly draw: (selected: boolean) => Line
}

export const still = (line: Line): Row => ({ draw: () => line })

export const blank: Row = still([])

export interface Notice {
  readonly text: string
  readonly kind: "error" | "info"
}

/** A page laid over the board, which keeps its own selection and scroll meanwhile. */
export type Overlay =
  | { readonly _tag: "Help"; readonly scroll: number }
  | { readonly _tag: "Detail"; readonly scroll: number; readonly story: StoryKey }

export interface Choice {
  /** Typing it picks this choice. */
  readonly id: number
  readonly label: Line
  readonly request: Request
}

/** A request that the person is putting together: first a choice, if there are any, then a text or a confirmation. */
export interface Prompt {
  readonly request: Request
  readonly choices: ReadonlyArray<Choice>
  readonly stage: "choose" | "finish"
  /** The index of the highlighted choice. */
  readonly cursor: number | undefined
  readonly draft: Draft
  /** Of the question's page. */
  readonly scroll: number
}

/** What the person has done to the screen. */
export interface View {
  readonly selected?: string | undefined
  readonly scroll: number
  readonly overlay?: Overlay | undefined
  readonly prompt?: Prompt | undefined
  readonly filter?: { readonly draft: Draft; readonly isEditing: boolean } | undefined
  readonly folded?: ReadonlyArray<Fold> | undefined
  /** Sent, with no outcome yet. */
  readonly sent?: ReadonlyArray<Prompt> | undefined
  /** Failed while another prompt was open. Their texts come back when they are asked for again. */
  readonly failed?: ReadonlyArray<Prompt> | undefined
  /** The screen closes as soon as nothing is on its way. */
  readonly isLeaving?: boolean | undefined
  readonly notice?: Notice | undefined
}

export const initialView: View = { scroll: 0 }

export interface Size {
  readonly columns: number
  /** Undefined for as many as the page needs, and no keys to press. */
  readonly rows: number | undefined
}

/** All that a frame depends on, but for the theme that paints it. */
export interface ScreenState {
  /** Undefined until a read succeeds. */
  readonly facts: CentralFacts | undefined
  /** Undefined shows every coordinator. */
  readonly coordinator: string | undefined
  readonly view: View
  readonly size: Size
  readonly now: number
  /** Without colour, what colour alone would say is spelt out. */
  readonly coloured: boolean
}

/** What each part of a page needs to know. */
export interface Canvas {
  readonly snapshot: Snapshot
  readonly webUrl: string | undefined
  readonly nameOf: MergeRequestNamer
  readonly width: number
  readonly now: number
  readonly coloured: boolean
}
