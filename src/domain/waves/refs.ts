import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { invalid, type Parsed, problem } from "../errors.ts"
import { parsePositive, quoted } from "../text.ts"

export interface StoryRef {
  readonly project: string
  readonly ref: number
}

/** A story as someone typed it, perhaps without its project. */
export interface StoryQuery {
  readonly project: string | undefined
  readonly ref: number
}

export interface QuestionQuery {
  readonly story: StoryQuery
  readonly number: number
}

/** `loja/215`: names one story anywhere. */
export const StoryKey = Schema.String.pipe(Schema.brand("StoryKey"))
export type StoryKey = typeof StoryKey.Type

export const storyKey = ({ project, ref }: StoryRef): StoryKey =>
  StoryKey.make(`${project}/${ref}`, { disableValidation: true })

/** For where stories' keys are kept among others, as in conditions and caches. */
export const isStoryKey = (key: string): key is StoryKey => /\/\d+$/.test(key)

/** `TG-215`: what people say, unique only within a project. */
export const shortId = ({ ref }: Pick<StoryRef, "ref">): string => `TG-${ref}`

export const formatQuery = ({ project, ref }: StoryQuery): string =>
  project === undefined ? shortId({ ref }) : storyKey({ project, ref })

/** The inverse of `storyKey`. */
export const storyOfKey = (key: StoryKey): StoryRef => {
  const slash = key.lastIndexOf("/")
  return { project: key.slice(0, slash), ref: Number(key.slice(slash + 1)) }
}

/** How conditions and reports name a wave. */
export type WaveKey = `onda ${number}`

export const waveKey = (id: number): WaveKey => `onda ${id}`

export const isWaveKey = (key: string): key is WaveKey => /^onda \d+$/.test(key)

export const parseProject = (text: string): Parsed<string> => {
  const slug = text.trim().toLowerCase()
  return /^[a-z0-9][a-z0-9_-]*$/.test(slug)
    ? Either.right(slug)
    : invalid(`projeto inválido: ${quoted(text)}`, "use letras sem acento, dígitos, _ e -")
}

/** What people put before a number to say "story". It names no project: `us/215` is how to say that. */
const storyWord = "(?:tg|us|hu|story|hist[oó]ria|issue|task|tarefa)[-_ ]?#?"
const storyQuery = new RegExp(`^(?:([^/]+)/(?:${storyWord}|#)?|${storyWord}|#|([a-z][a-z0-9]*)-)?(\\d+)$`, "i")

/** Reads `loja/215`, `TG-215`, `US-215`, `#215`, `215`, and a tracker's own form: `DEV-477` is `dev/477`. */
export const parseStoryQuery = (text: string): Parsed<StoryQuery> => {
  const [, project, team, digits = ""] = storyQuery.exec(text.trim()) ?? []
  const slug = project ?? team
  return Either.all({
    ref: Either.mapLeft(parsePositive(digits), () =>
      problem("uso", `ref de US inválida: ${quoted(text)}`, "use projeto/312, TG-312 ou 312"),
    ),
    project: slug === undefined ? Either.right(undefined) : parseProject(slug),
  })
}

export const parseQuestionQuery = (text: string): Parsed<QuestionQuery> => {
  const [, story, digits = ""] = /^(.+)#p?(\d+)$/i.exec(text.trim()) ?? []
  return story === undefined
    ? invalid(`ref de pendência inválida: ${quoted(text)}`, "use TG-312#P2 ou projeto/312#P2")
    : Either.all({ story: parseStoryQuery(story), number: parsePositive(digits) })
}

/** Completes a ref that must name a story without a search. */
export const withProject = (query: StoryQuery, fallback: string | undefined): Parsed<StoryRef> => {
  const project = query.project ?? fallback
  return project === undefined
    ? invalid(`${shortId(query)} está sem projeto`, "use projeto/ref, --projeto ou `orq coord registrar --projeto`")
    : Either.right({ project, ref: query.ref })
}

export interface Candidate extends StoryRef {
  readonly inOwnOpenWave: boolean
}

/** Picks among the stories that share a bare ref: the coordinator's open waves first, then its default project. */
export const chooseStory = <A extends Candidate>(
  query: StoryQuery,
  candidates: ReadonlyArray<A>,
  defaultProject: string | null,
): Parsed<A> => {
  const prefer = (among: ReadonlyArray<A>, test: (candidate: A) => boolean): ReadonlyArray<A> =>
    among.some(test) ? among.filter(test) : among
  const own = prefer(candidates, (candidate) => candidate.inOwnOpenWave)
  const [chosen, ...others] = prefer(own, (candidate) => candidate.project === defaultProject)
  if (chosen === undefined) {
    return Either.left(problem("nao_encontrado", `US ${formatQuery(query)} não encontrada`, "veja `orq onda list`"))
  }
  return others.length === 0
    ? Either.right(chosen)
    : Either.left(problem("ref_ambigua", `${shortId(query)} pode ser ${[chosen, ...others].map(storyKey).join(", ")}`))
}
