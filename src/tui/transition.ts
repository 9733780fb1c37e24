import type { Prompt, View } from "./model.ts"

export type Action =
  | { readonly _tag: "Quit" }
  /** Esc with nothing left to close. */
  | { readonly _tag: "Dismiss" }
  | { readonly _tag: "Reload" }
  | { readonly _tag: "Focus"; readonly paneId: string }
  | { readonly _tag: "Send"; readonly prompt: Prompt }

/** What an input leads to. */
export interface Transition {
  readonly view: View
  readonly action?: Action
}

export const complain = (view: View, text: string): Transition => ({
  view: { ...view, notice: { kind: "error", text } },
})
