import { escape as escapeRegExp } from "effect/RegExp"
import * as Schema from "effect/Schema"
import { BranchName } from "../cleanup/resources.ts"
import { isSafe, quoted } from "../text.ts"
import { type StoryRef, storyKey } from "../waves/refs.ts"

export const defaultBranchTemplate = "orq/{projeto}-{ref}"

const fill = (template: string, project: string, ref: string): string =>
  template.replaceAll("{us}", "{projeto}/{ref}").replaceAll("{projeto}", project).replaceAll("{ref}", ref)

/** Made of the key alone, so no story's text gets into a ref. A story that is done over again gets `-r2`, `-r3`… */
export const branchFrom = (template: string, { project, ref }: StoryRef, round = 1): string =>
  fill(template, project, String(ref)) + (round > 1 ? `-r${round}` : "")

/** The story that would be given this branch, in any round. */
export const storyOfBranch = (template: string, project: string, branch: string): StoryRef | undefined => {
  const [first, ...rest] = fill(template, project, "{ref}").split("{ref}").map(escapeRegExp)
  const pattern = `${first}([1-9]\\d*)${rest.join("(?:\\1)")}`
  const digits = new RegExp(`^${pattern}(?:-r\\d+)?$`).exec(branch)?.[1]
  return digits === undefined ? undefined : { project, ref: Number(digits) }
}

const unknownField = (template: string, fields: ReadonlyArray<string>): string | undefined => {
  const unknown = template.match(/\{[^{}]*\}/g)?.find((field) => !fields.includes(field))
  return unknown && `${quoted(unknown)} não é um dos campos ${fields.join(", ")}`
}

/** What is wrong with a template of titles, if anything. */
export const titleTemplateFlaw = (template: string): string | undefined =>
  template.trim() === "" || !isSafe(template)
    ? "deve ser uma linha de texto, como 'feat: {titulo}'"
    : unknownField(template, ["{titulo}", "{us}", "{ref}"])

/** Git would take a brace, but here it is a field that was mistyped. */
const isBranch = (name: string): boolean => Schema.is(BranchName)(name) && !/[{}]|^refs\//.test(name)

/** What is wrong with a template of branches, if anything. */
export const branchTemplateFlaw = (template: string, project: string): string | undefined => {
  const unknown = unknownField(template, ["{projeto}", "{ref}", "{us}"])
  if (unknown) return unknown
  if (!/\{(ref|us)\}/.test(template)) return "precisa de {ref} ou {us}, para que cada US tenha a sua branch"
  const sample = branchFrom(template, { project, ref: 1 })
  return isBranch(sample) ? undefined : `daria ${quoted(sample)}, que não é um nome de branch válido`
}

/** Why a base cannot live beside the template's branches, if it cannot. */
export const clashWithBase = (template: string, project: string, base: string): string | undefined => {
  const story = storyOfBranch(template, project, base)
  if (story) return `a base ${base} é a branch que o motor cria para ${storyKey(story)}`
  const sample = branchFrom(template, { project, ref: 1 })
  return sample.startsWith(`${base}/`) ? `o git não aceita a branch ${sample} ao lado da base ${base}` : undefined
}
