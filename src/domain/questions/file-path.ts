import * as Either from "effect/Either"
import { parseProject, type StoryRef } from "../waves/refs.ts"

export const questionsFolder = "pendencias"

/** Where a question file is, which alone says whose it is. */
export interface QuestionPath {
  readonly story: StoryRef
  /** From the work root down to the `pendencias` folder. */
  readonly folder: ReadonlyArray<string>
  readonly slug: string
}

export const isVisible = (name: string): boolean => !name.startsWith(".")

export const isStoryFolder = (name: string): boolean => /^TG-0*[1-9]\d{0,14}$/.test(name)

export const isSlug = (slug: string): boolean => /^[a-z0-9][a-z0-9_-]{0,63}$/.test(slug)

export const markdownName = (slug: string): string => `${slug}.md`
export const receiptName = (slug: string): string => `${slug}.registrada.json`
export const errorName = (slug: string): string => `${slug}.erro.txt`

/** Reads `<project>/TG-<ref>[/<role>/<round>]/pendencias/<slug>.md`. The slug may still be a bad one. */
export const questionPathOf = (segments: ReadonlyArray<string>): QuestionPath | undefined => {
  const folder = segments.slice(0, -1)
  const [projectFolder = "", storyFolder = ""] = folder
  const name = segments.at(-1) ?? ""
  const project = Either.getOrUndefined(parseProject(projectFolder))
  const hasShape = [3, 5].includes(folder.length) && folder.at(-1) === questionsFolder && name.endsWith(".md")
  return project !== undefined && hasShape && isStoryFolder(storyFolder) && segments.every(isVisible)
    ? { story: { project, ref: Number(storyFolder.slice("TG-".length)) }, folder, slug: name.slice(0, -".md".length) }
    : undefined
}

/** The file's path below its project's folder, which stays the same wherever the work root is. */
export const pathInProject = ({ folder, slug }: QuestionPath): string =>
  [...folder.slice(1), markdownName(slug)].join("/")
