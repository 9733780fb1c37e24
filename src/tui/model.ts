import type { Question } from "../domain/questions/question.ts"
import type { Snapshot } from "../domain/snapshot.ts"
import type { JournalEvent } from "../domain/waves/journal.ts"
import type { Draft } from "./draft.ts"
import type { Line } from "./text.ts"

/** What was last read from the host. */
export interface Facts {
  readonly snapshot: Snapshot
  readonly daemonRunning: boolean
  /** The recent events of the story whose details are open. */
  readonly journal: ReadonlyArray<JournalEvent>
}

/** Something that can be selected. */
export interface Item {
  readonly key: string
  readonly paneId: string | null
  readonly story: string | null
  /** The question that `a` answers. */
  readonly question: Question | undefined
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
  | { readonly _tag: "Detail"; readonly scroll: number; readonly story: string }

/** What the person has done to the screen. */
export interface View {
  readonly selected?: string | undefined
  readonly scroll: number
  readonly overlay?: Overlay | undefined
  readonly answer?: { readonly question: Question; readonly draft: Draft } | undefined
  readonly notice?: Notice | undefined
}

export const initialView: View = { scroll: 0 }

export interface Size {
  readonly columns: number
  /** Undefined for as many as the page needs, and no keys to press. */
  readonly rows: number | undefined
}

/** All that a frame depends on, but for the theme that paints it. */
export interface Scene {
  /** Undefined until a read succeeds. */
  readonly facts: Facts | undefined
  /** Undefined shows every coordinator. */
  readonly coordinator: string | undefined
  readonly view: View
  readonly size: Size
  readonly now: number
  /** Without colour, what colour alone would say is spelt out. */
  readonly colour: boolean
}

/** What each part of a page needs to know. */
export interface Canvas {
  readonly snapshot: Snapshot
  readonly width: number
  readonly now: number
  readonly colour: boolean
}
