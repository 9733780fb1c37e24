import * as Option from "effect/Option"
import * as Schema from "effect/Schema"

/** A change that makes a green check say less than it seems to. */
export interface ChangeNotice {
  readonly kind: "testsDeleted" | "ciEdited" | "verifyEdited"
  readonly paths: ReadonlyArray<string>
}

const testNames = [
  /[._-](test|spec|cy)s?\.\w+$|(^|\/)(test[_-][^/]+|tests?)\.\w+$|[a-z](Tests?|Spec|IT)\.\w+$|\.(feature|bats)$/,
  /(^|\/)(tests?|testes|specs?|__tests__|e2e)\/.*\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|php|exs|swift|c|cc|cpp|sh)$/,
]

export const isTestFile = (path: string): boolean => testNames.some((name) => name.test(path))

const testCase =
  /^[ \t]*((it|test|scenario)(\.(each|concurrent|effect|only))*[ (`]|(async )?def test|func Test|#\[(\w+::)?test\b|@[Tt]est\b|\[(Fact|Theory|Test)\b|(public )?function test)/gm

/** How many test cases a file declares, in the usual frameworks. A skipped one does not count. */
export const countTests = (source: string): number => source.match(testCase)?.length ?? 0

const ciFiles = [
  /^\.(github\/(workflows|actions)|gitlab\/ci|circleci|buildkite|woodpecker|(gitea|forgejo)\/workflows|ci)\//,
  /(^|\/)(Jenkinsfile|[^/]*\.gitlab-ci\.ya?ml)$/,
  /^(\.(travis|drone|woodpecker|cirrus)|\.?appveyor|(azure|bitbucket)-pipelines|cloudbuild)\.ya?ml$/,
]

export const isCiFile = (path: string): boolean => ciFiles.some((name) => name.test(path))

/** The commands that a manifest defines, by name. */
type Recipes = ReadonlyMap<string, string>

const Scripts = Schema.parseJson(
  Schema.Struct({ scripts: Schema.Record({ key: Schema.String, value: Schema.Unknown }) }),
)

const scriptsOf = (text: string): Recipes => {
  const scripts = Option.getOrUndefined(Schema.decodeUnknownOption(Scripts)(text.trim()))?.scripts ?? {}
  return new Map(Object.entries(scripts).map(([name, command]) => [name, String(command)]))
}

/** The name under which `make` alone finds the first target. */
const firstTarget = "make"

/** The targets and variables of a Makefile or a justfile, each with the indented lines below it. */
const targetsOf = (text: string): Recipes => {
  const recipes = new Map<string, string>()
  const rule = /^(?:export )?(\w[\w ./-]*?)[ \t]*([:?+]?=|:)(.*(?:\n+[ \t].*)*)/gm
  for (const [, names = "", sign, body = ""] of text.replaceAll("\r", "").matchAll(rule)) {
    if (sign === ":" && !recipes.has(firstTarget)) recipes.set(firstTarget, names)
    for (const name of names.split(" ")) recipes.set(name, (recipes.get(name) ?? "") + body)
  }
  return recipes
}

const readers: ReadonlyMap<string, (text: string) => Recipes> = new Map([
  ["package.json", scriptsOf],
  ["composer.json", scriptsOf],
  ...["Makefile", "makefile", "GNUmakefile", "justfile", "Justfile"].map((name) => [name, targetsOf] as const),
])

export const manifestNames: ReadonlyArray<string> = [...readers.keys()]

/** Files that a runner reads whole, without being told to. */
const implied: ReadonlyMap<string, ReadonlyArray<string>> = new Map([
  ["tox", ["tox.ini"]],
  ["nox", ["noxfile.py"]],
  ["pytest", ["pytest.ini", "conftest.py"]],
  ["rake", ["Rakefile"]],
  ["task", ["Taskfile.yml", "Taskfile.yaml"]],
  ...["vitest", "jest"].map(
    (runner) => [runner, ["js", "ts", "mjs", "cjs", "mts"].map((end) => `${runner}.config.${end}`)] as const,
  ),
])

const wordsOf = (command: string): ReadonlyArray<string> => {
  const words = (command.match(/[\p{L}\p{N}_.:/-]+/gu) ?? []).map((word) => word.replace(/^\.\//, ""))
  // With a target, `make` does not run the first one.
  return /\bmake( +-\S+)* +\w/.test(command) ? words.filter((word) => word !== firstTarget) : words
}

export const usesManifest = (verify: ReadonlyArray<string>): boolean =>
  /\b(npm|pnpm|yarn|bun|composer|make|just)\b|node --run/.test(verify.join(" "))

/** The words that a command leads to, through the manifests' recipes: names of recipes, and paths of scripts. */
export const reachOf = (verify: ReadonlyArray<string>, manifests: ReadonlyMap<string, string>): ReadonlySet<string> => {
  const recipes = Array.from(manifests, ([name, text]) => readers.get(name)?.(text))
  const reach = new Set([
    ...verify.map((word) => word.replace(/^\.\//, "")).filter((word) => word.includes(" ")),
    ...wordsOf(verify.join(" ")),
  ])
  // A set's iteration also visits what is added meanwhile.
  for (const word of reach) {
    const commands = recipes.flatMap((each) =>
      [word, `pre${word}`, `post${word}`].flatMap((name) => each?.get(name) ?? []),
    )
    for (const next of [...commands.flatMap(wordsOf), ...(implied.get(word) ?? [])]) reach.add(next)
  }
  return reach
}

/** Whether an edit of a manifest changes a recipe within reach, or adds one that runs before or after it. */
export const altersRecipes = (reach: ReadonlySet<string>, name: string, before: string, after: string): boolean => {
  const [old, current] = [before, after].map((text) => readers.get(name)?.(text))
  return [...reach]
    .flatMap((word) => [word, `pre${word}`, `post${word}`])
    .some((recipe) => old?.get(recipe) !== current?.get(recipe))
}
