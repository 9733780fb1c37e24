import * as Effect from "effect/Effect"
import { type Entry, entriesOf, modes } from "./changes.ts"
import { type GitCall, local } from "./run-in-checkout.ts"

/** In the forges' own order. Both ignore the case of these names. */
const defaults = [
  /^\.github\/pull_request_template(\.(md|txt))?$/i,
  /^pull_request_template(\.(md|txt))?$/i,
  /^docs\/pull_request_template(\.(md|txt))?$/i,
  /^(\.gitlab\/merge_request_templates|(\.github\/|docs\/)?pull_request_template)\/default\.md$/i,
]
const inFolder = /^(\.gitlab\/merge_request_templates|(\.github\/|docs\/)?pull_request_template)\/[^/]+\.md$/i

/** The default template, or else the only one. Among several, the choice is a person's. */
const choose = (files: ReadonlyArray<Entry>): Entry | undefined => {
  const offered = files.filter(({ path }) => inFolder.test(path))
  const [preferred] = defaults.flatMap((name) => files.filter(({ path }) => name.test(path)))
  return preferred ?? (offered.length === 1 ? offered[0] : undefined)
}

/** The repository's MR template as a commit has it. */
export const findMergeRequestTemplate = (directory: string, commit: string): GitCall<string | undefined> =>
  Effect.gen(function* () {
    const template = choose((yield* entriesOf(directory, commit)).filter(({ mode }) => mode !== modes.link))
    if (template === undefined) return undefined
    return (yield* local(directory, ["cat-file", "blob", template.id])).replaceAll("\r\n", "\n") || undefined
  })
