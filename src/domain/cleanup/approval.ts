import type { MergeRequestRef } from "../deliveries/merge-request.ts"
import { parseMergeRequestUrl } from "../deliveries/merge-request-url.ts"
import { invalid, type Parsed } from "../errors.ts"
import type { Story } from "../waves/story.ts"
import { currentAmong, storyDeliveries } from "./gate.ts"
import type { Resources } from "./resources.ts"

/** The MR that an approval with no URL is for. A spec's, a closed one and one of an earlier generation need none. */
export const onlyMergeRequest = (story: Story, resources: Resources | undefined): Parsed<MergeRequestRef> => {
  const urls = currentAmong(storyDeliveries(story, resources))
    .filter(({ kind, state }) => kind === "MR" && state !== "fechada")
    .map(({ id }) => id)
  const [only, ...others] = urls
  if (only !== undefined && others.length === 0) return parseMergeRequestUrl(only)
  const has = only === undefined ? "não tem MR para aprovar" : `tem ${urls.length} MRs: ${urls.join(", ")}`
  return invalid(`${story.key} ${has}`, `informe a URL: \`orq mr aprovar ${story.key} <url>\``)
}
