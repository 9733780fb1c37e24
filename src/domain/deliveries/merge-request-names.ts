import * as Arr from "effect/Array"
import type { MergeRequestRef } from "./merge-request.ts"

type Named = Pick<MergeRequestRef, "url" | "path" | "number">

export type MergeRequestNamer = (mr: Named) => string

/** From the shortest to the one that no other MR can have. */
const namesOf = ({ url, path, number }: Named): ReadonlyArray<string> => {
  const projects = [path.slice(path.lastIndexOf("/") + 1), path, `${url.split("/")[2]}/${path}`]
  return url.includes("/-/merge_requests/")
    ? ["", ...projects].map((project) => `${project}!${number}`)
    : projects.map((project) => `${project}#${number}`)
}

/** `!32` on GitLab and `skills#29` on GitHub, with as much more of the project as tells these MRs apart. */
export const mergeRequestNamer = (together: ReadonlyArray<Named>): MergeRequestNamer => {
  const byNumber = Arr.groupBy(together, ({ number }) => String(number))
  return (mr) => {
    const taken = new Set(byNumber[mr.number]?.filter(({ url }) => url !== mr.url).flatMap(namesOf))
    return namesOf(mr).find((name) => !taken.has(name)) ?? mr.url
  }
}
