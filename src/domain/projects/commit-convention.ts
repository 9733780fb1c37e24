import * as Arr from "effect/Array"
import type { RepositoryFiles } from "./toolchains.ts"

const conventional = /^(?:build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(?:\(([\w./-]+)\))?!?: \S/

const linterFile = /^(\.commitlintrc|commitlint\.config\.|cog\.toml$|\.?cz\.(toml|json|yaml)$)/
const linterName = /commitlint|commitizen|conventional-pre-commit/
const manifests = ["package.json", "pyproject.toml", ".pre-commit-config.yaml", "lefthook.yml"]

const followsConvention = ({ names, read }: RepositoryFiles, subjects: ReadonlyArray<string>): boolean =>
  names.some((name) => linterFile.test(name)) ||
  manifests.some((name) => linterName.test(read(name))) ||
  subjects.filter((subject) => conventional.test(subject)).length > subjects.length / 2

/**
 * Values of `titulo` that may suit a repository, likeliest first; undefined stands for none. `subjects` are those of
 * its latest commits. The later values are for a hook that refuses the earlier ones.
 */
export const titleTemplatesFor = (
  files: RepositoryFiles,
  subjects: ReadonlyArray<string>,
  project: string,
): Arr.NonEmptyReadonlyArray<string | undefined> => {
  const scope = subjects.map((subject) => conventional.exec(subject)?.[1]).find(Boolean) ?? project
  const templates = Arr.make("feat: {titulo}", "chore: {titulo}", `feat(${scope}): {titulo}`)
  return followsConvention(files, subjects) ? templates : [undefined, ...templates]
}
