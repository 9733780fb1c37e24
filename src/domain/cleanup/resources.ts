import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { isSameMergeRequest, mergeRequestIdentity, parseMergeRequestUrl } from "../deliveries/merge-request-url.ts"
import { invalid, messageOf, type Parsed, problem } from "../errors.ts"
import { branchNamePattern } from "../parsing/branch-name.ts"
import { straySyntaxIn } from "../parsing/stray-syntax.ts"
import { key, maybe } from "../schema.ts"
import { excerpt, garbled, isSafe, quoted } from "../text.ts"
import { type StoryRef, storyKey } from "../waves/refs.ts"

const text = (pattern: RegExp, expected: string, also: (value: string) => boolean = () => true) =>
  Schema.String.annotations({ message: () => `esperava ${expected}` }).pipe(
    Schema.filter((value) => pattern.test(value) && also(value), {
      message: ({ actual }) => `${quoted(excerpt(String(actual), 80))} não é ${expected}`,
      jsonSchema: { pattern: pattern.source },
    }),
  )

// No name starts with `-`, so none can become an option.
export const BranchName = text(branchNamePattern, "um nome de branch válido", isSafe)
export const RemoteName = text(/^[A-Za-z0-9][A-Za-z0-9._-]*$/, "um nome de remoto válido")
export const AgentName = text(/^[A-Za-z0-9][A-Za-z0-9._-]*$/, "um nome de agente (o id do pane não serve)")
export const AbsolutePath = text(/^\//, "um caminho absoluto", isSafe)
export const Sha = text(/^[0-9a-f]{7,64}$/, "um SHA de 7 a 64 dígitos hexadecimais minúsculos")
const MergeRequestUrl = text(/^https?:\/\//, "uma URL de MR", (url) => Either.isRight(parseMergeRequestUrl(url)))

/** Scripts write null for what they lack, and the Go orq takes that for absence. */
const nullableKey = <const Name extends string, A, I>(name: Name, schema: Schema.Schema<A, I>) =>
  maybe(schema).pipe(Schema.fromKey(name))

export const Checkout = Schema.Struct({
  repo: AbsolutePath,
  worktree: AbsolutePath,
  branch: BranchName,
  remote: nullableKey("remoto", RemoteName),
})
export type Checkout = typeof Checkout.Type

/** Go writes an empty list as null, and people leave it out. */
const listOf = <A, I>(item: Schema.Schema<A, I>) =>
  Schema.optionalWith(Schema.Array(item), { nullable: true, default: () => [] })

export const Resources = Schema.Struct({
  version: key("versao", Schema.Literal(1)),
  project: key("projeto", Schema.String),
  ref: Schema.Int,
  checkouts: listOf(Checkout).pipe(Schema.fromKey("repos")),
  /** Agent names, which outlive pane ids. */
  panes: listOf(AgentName),
  workFolder: nullableKey("trabalho", Schema.String),
  tmpFolder: nullableKey("tmp", Schema.String),
  generation: nullableKey("geracao", Schema.NonNegativeInt),
  /** MRs of earlier generations, which have already been through the gate. */
  pastMergeRequests: nullableKey("mrs_encerradas", Schema.Array(MergeRequestUrl)),
  /** The same for branch deliveries, as `<branch>@<head>`. */
  pastBranches: nullableKey("entregas_encerradas", Schema.Array(Schema.String)),
  approved: nullableKey("aprovados", Schema.Record({ key: Schema.String, value: Sha })),
}).annotations({ title: "recursos.json" })
export type Resources = typeof Resources.Type

export const remoteOf = ({ remote }: Pick<Checkout, "remote">): string => remote ?? "origin"

export const approvedHeadOf = ({ approved = {} }: Resources, url: string): string | undefined =>
  approved[url] ?? Object.entries(approved).find(([spelling]) => isSameMergeRequest(spelling, url))?.[1]

export const isPastMergeRequest = ({ pastMergeRequests = [] }: Resources, url: string): boolean =>
  pastMergeRequests.some((past) => isSameMergeRequest(past, url))

export const noResources = ({ project, ref }: StoryRef): Resources => ({
  version: 1,
  project,
  ref,
  checkouts: [],
  panes: [],
})

/** What someone made for a story, or approved in it. */
export interface Additions {
  readonly checkout?: Checkout | undefined
  readonly panes?: ReadonlyArray<string> | undefined
  /** Heads by normalised MR URL. */
  readonly approved?: Readonly<Record<string, string>> | undefined
}

/** A checkout replaces the one that has its worktree. */
export const withAdditions = (resources: Resources, { checkout, panes = [], approved }: Additions): Resources => {
  const { checkouts } = resources
  const index = checkouts.findIndex(({ worktree }) => worktree === checkout?.worktree)
  const byMergeRequest = new Map(
    [resources.approved, approved]
      .flatMap((each) => Object.entries(each ?? {}))
      .map((entry) => [mergeRequestIdentity(entry[0]), entry]),
  )
  const heads = [...byMergeRequest.values()].sort(([a], [b]) => (a < b ? -1 : 1))
  return {
    ...resources,
    checkouts: checkout ? checkouts.toSpliced(index < 0 ? checkouts.length : index, 1, checkout) : checkouts,
    panes: [...new Set([...resources.panes, ...panes])],
    approved: heads.length > 0 ? Object.fromEntries(heads) : undefined,
  }
}

const describeIssue = ({ issue }: ParseResult.ParseError): string => {
  const [{ _tag, path, message } = { _tag: "Type", path: [], message: "" }] =
    ParseResult.ArrayFormatter.formatIssueSync(issue)
  const field = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`)).join("")
  const expected = /^Expected (.*), actual (.*)$/s.exec(message)
  const cause = _tag === "Missing" ? "campo obrigatório" : expected ? `valor inválido: ${expected[2]}` : message
  return field === "" ? excerpt(cause) : `${field.slice(1)}: ${excerpt(cause)}`
}

/** Reads one value as someone typed it on the command line. */
export const parseAs =
  <A, I>(schema: Schema.Schema<A, I>) =>
  (typed: unknown): Parsed<A> =>
    Either.orElse(Schema.decodeUnknownEither(schema)(typed), (error) => invalid(describeIssue(error)))

const Fields = Schema.Record({ key: Schema.String, value: Schema.Unknown })
const Unread = Schema.Struct({ repos: Schema.optional(Schema.NullOr(Schema.Array(Fields))) }, Fields)

/** The file's content, both as orq understands it and as it was written. */
export interface ResourcesDocument {
  readonly resources: Resources
  readonly written: typeof Unread.Type
}

/** V8 says where JSON breaks by counting characters, or does not say. */
const whyNotJson = (content: string, message: string): string => {
  if (content.trim() === "") return "o arquivo está vazio"
  const strays = content.split("\n").map(straySyntaxIn)
  const index = strays.findIndex(Boolean)
  if (index !== -1) return `${strays[index]} (linha ${index + 1})`
  return message.replace(
    /at position (\d+).*/,
    (_, offset: string) => `(linha ${content.slice(0, Number(offset)).split("\n").length})`,
  )
}

export const parseResources = (content: string, story: StoryRef, file: string): Parsed<ResourcesDocument> =>
  Either.gen(function* () {
    if (garbled.test(content)) return yield* Either.left("o arquivo não está em UTF-8")
    const json = yield* Either.try({
      try: (): unknown => JSON.parse(content),
      catch: (thrown) => `não é JSON: ${excerpt(whyNotJson(content, messageOf(thrown)))}`,
    })
    const resources = yield* Either.mapLeft(Schema.decodeUnknownEither(Resources)(json), describeIssue)
    const written = yield* Either.mapLeft(Schema.decodeUnknownEither(Unread)(json), describeIssue)
    if (storyKey(resources) !== storyKey(story)) {
      const field = resources.project === story.project ? "ref" : "projeto"
      return yield* Either.left(`${field}: o arquivo é de ${storyKey(resources)}, não de ${storyKey(story)}`)
    }
    // A URL pasted from the browser, with its `/diffs`, names the same MR.
    const normalised = (url: string) => Either.map(parseMergeRequestUrl(url), (ref) => ref.url)
    const heads = yield* Either.all(
      Object.entries(resources.approved ?? {}).map(([url, sha]) =>
        Either.mapBoth(normalised(url), {
          onLeft: ({ message }) => `aprovados: ${message}`,
          onRight: (clean) => [clean, sha] as const,
        }),
      ),
    )
    const pastMergeRequests = resources.pastMergeRequests?.map((url) => Either.getOrElse(normalised(url), () => url))
    const approved = resources.approved && Object.fromEntries(heads)
    return { resources: { ...resources, pastMergeRequests, approved }, written }
  }).pipe(Either.mapLeft((cause) => problem("recursos_invalido", `${file}: ${cause}`)))

/** Keys that orq does not know, at the top or in a checkout, stay as they were written. */
export const formatResources = (resources: Resources, written: ResourcesDocument["written"] = {}): string => {
  const known = Schema.encodeSync(Resources)(resources)
  const repos = known.repos?.map((checkout) => ({
    ...written.repos?.find(({ worktree }) => worktree === checkout.worktree),
    ...checkout,
    remoto: checkout.remoto,
  }))
  const order = ["versao", "projeto", "ref", "repos", "panes", "trabalho", "tmp"].map((name) => [name, undefined])
  return `${JSON.stringify({ ...Object.fromEntries(order), ...written, ...known, repos }, null, 2)}\n`
}
