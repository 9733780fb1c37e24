import * as Arr from "effect/Array"
import { sumAll } from "effect/Number"
import type { MergeRequestRef } from "../deliveries/merge-request.ts"
import { mergeRequestNamer } from "../deliveries/merge-request-names.ts"
import { withoutUnsafe } from "../text.ts"
import { Status, type Story, statusLabel } from "../waves/story.ts"
import { presentId } from "./pane-moves.ts"
import type { TokenHolders } from "./session.ts"
import { slotKey, type Token } from "./token-ownership.ts"

interface StoryState extends Pick<Story, "status" | "paneId" | "model" | "updatedAt"> {
  readonly openQuestions: number
}

/** What the sidebar says of one coordinator: the stories of its open waves that are not cancelled, and their MRs. */
export interface Workload {
  readonly paneId: string | null
  readonly workspaceId: string | null
  readonly stories: ReadonlyArray<StoryState>
  readonly mergeRequests: ReadonlyArray<Pick<MergeRequestRef, "url" | "path" | "number"> & { readonly ready: boolean }>
}

/** Herdr keeps this many code points and drops the rest silently, so we must cut first to recognise our own text. */
const maxLength = 80

const fits = (text: string): boolean => Array.from(text).length <= maxLength

const cut = (text: string): string => Array.from(withoutUnsafe(text)).slice(0, maxLength).join("").trim()

/** What an agent's row shows of a token at the sidebar's default width of 26, less its border and indent. */
const visibleColumns = 22

/** `⚠ 2 Exec·1 Rev·1 pend`, or empty without stories. Where the sidebar would cut it, the questions come first. */
export const summaryText = (stories: ReadonlyArray<StoryState>, anyBlocked: boolean): string => {
  const counted = (count: number, label: string): ReadonlyArray<string> => (count > 0 ? [`${count} ${label}`] : [])
  const statuses = Status.literals.flatMap((status) =>
    counted(stories.filter((story) => story.status === status).length, statusLabel[status]),
  )
  const questions = counted(sumAll(stories.map(({ openQuestions }) => openQuestions)), "pend")
  const joined = (parts: ReadonlyArray<string>): string => cut((anyBlocked ? "⚠ " : "") + parts.join("·"))
  const usual = joined([...statuses, ...questions])
  return usual.length <= visibleColumns ? usual : joined([...questions, ...statuses])
}

/** `!32 skills#29 +3`: as many labels as fit, and how many did not. */
export const readyText = (all: ReadonlyArray<string>): string => {
  const labels = [...new Set(all.map(withoutUnsafe))]
  for (let kept = Math.min(labels.length, maxLength); kept > 0; kept--) {
    const dropped = labels.length - kept
    const text = [...labels.slice(0, kept), ...(dropped > 0 ? [`+${dropped}`] : [])].join(" ")
    if (fits(text)) return text.trim()
  }
  return cut(labels[0] ?? "")
}

const makerLetters = { "claude-": "C", "gpt-": "O", "deepseek-": "D", "glm-": "Z", "kimi-": "K", "gemini-": "G" }

/** `[C] opus-4`, or the bare id of a model whose maker is not known. */
export const modelText = (model: string): string => {
  const letter = Object.entries(makerLetters).find(([prefix]) => model.toLowerCase().startsWith(prefix))?.[1]
  return cut(letter ? `[${letter}] ${model.replace(/^claude-/i, "")}` : model)
}

/** The tokens that the sidebar should show, by slot. Only panes and workspaces that exist get one. */
export const wantedTokens = (
  workloads: ReadonlyArray<Workload>,
  { panes, workspaces, moves }: TokenHolders,
): ReadonlyMap<string, Token> => {
  const isBlocked = ({ paneId }: StoryState): boolean => panes.get(presentId(moves, paneId))?.status === "blocked"
  const leads = workloads.map(({ paneId, workspaceId, ...work }) => ({
    ...work,
    paneId: presentId(moves, paneId),
    workspaceId: workspaceId || (panes.get(presentId(moves, paneId))?.workspaceId ?? ""),
  }))

  // Of those that share a pane, the latest story has it; a coordinator's summary, which comes after, has it before any.
  const models = leads
    .flatMap(({ stories }) => stories)
    .filter(({ model }) => model !== null)
    .sort((a, b) => a.updatedAt.localeCompare(b.updatedAt))
    .flatMap(({ model, status, paneId }): ReadonlyArray<Token> => {
      const id = presentId(moves, paneId)
      return model && status !== "done" && panes.has(id)
        ? [{ kind: "pane", id, name: "orq", value: modelText(model) }]
        : []
    })
  const summaries = leads
    .filter(({ paneId }) => panes.has(paneId))
    .map(
      ({ paneId, stories }): Token => ({
        kind: "pane",
        id: paneId,
        name: "orq",
        value: summaryText(stories, stories.some(isBlocked)),
      }),
    )
  const ready = Object.entries(Arr.groupBy(leads, ({ workspaceId }) => workspaceId))
    .filter(([id]) => workspaces.has(id))
    .map(([id, sharing]): Token => {
      const mergeRequests = sharing.flatMap((each) => each.mergeRequests)
      const labels = mergeRequests.filter((each) => each.ready).map(mergeRequestNamer(mergeRequests))
      return { kind: "workspace", id, name: "orq_mrs", value: readyText(labels) }
    })
  return new Map(
    [...models, ...summaries, ...ready].filter(({ value }) => value !== "").map((token) => [slotKey(token), token]),
  )
}
