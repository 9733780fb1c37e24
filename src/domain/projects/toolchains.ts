import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { shellWord } from "../text.ts"
import type { Argv } from "./file.ts"

/** A checkout, by paths from its root. */
export interface RepositoryFiles {
  /** The names at the root. */
  readonly names: ReadonlyArray<string>
  readonly has: (path: string) => boolean
  /** Empty for a file that is not there. */
  readonly read: (path: string) => string
}

export interface Commands {
  readonly prepare?: Argv | undefined
  readonly verify?: Argv | undefined
}

type Toolchain = (files: RepositoryFiles) => Commands | undefined

const Scripts = Schema.Record({ key: Schema.String, value: Schema.Unknown })
const decodeManifest = Schema.decodeUnknownOption(
  Schema.parseJson(
    Schema.Struct({
      packageManager: Schema.optional(Schema.String),
      scripts: Schema.optional(Scripts),
      workspaces: Schema.optional(Schema.Unknown),
    }),
  ),
)

const lockFiles = {
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
}
const managers = ["pnpm", "yarn", "bun", "npm"] as const

/** None of these writes a lock file, which would be delivered with the story. */
const nodeInstall = (manager: keyof typeof lockFiles, locked: boolean, modernYarn: boolean): Argv => {
  if (manager === "npm") return locked ? ["npm", "ci"] : ["npm", "install", "--no-package-lock"]
  if (manager === "yarn" && modernYarn) return locked ? ["yarn", "install", "--immutable"] : ["yarn", "install"]
  return [manager, "install", locked ? "--frozen-lockfile" : manager === "bun" ? "--no-save" : "--no-lockfile"]
}

/** The `test` script of each package that has one. Yarn 1 would fail at a package that has none. */
const workspaceTests = (manager: keyof typeof lockFiles, modernYarn: boolean): Argv | undefined => {
  if (manager === "pnpm") return ["pnpm", "--recursive", "--if-present", "run", "test"]
  if (manager === "npm") return ["npm", "test", "--workspaces", "--if-present"]
  if (manager === "bun") return ["bun", "run", "--filter", "*", "test"]
  return modernYarn ? ["yarn", "workspaces", "foreach", "--all", "run", "test"] : undefined
}

const node: Toolchain = ({ has, read }) => {
  const manifest = Option.getOrUndefined(decodeManifest(read("package.json")))
  if (manifest === undefined) return undefined
  const { packageManager = "", scripts = {} } = manifest
  const manager =
    managers.find((name) => packageManager.startsWith(`${name}@`)) ??
    managers.find((name) => lockFiles[name].some(has)) ??
    "npm"
  const modernYarn = has(".yarnrc.yml") || /^yarn@(?!1\.)/.test(packageManager)
  const prepare = nodeInstall(manager, lockFiles[manager].some(has), modernYarn)

  const script = String(scripts.test ?? "")
  // `bun test` is Bun's own runner, not the script.
  const test: Argv = manager === "bun" ? ["bun", "run", "test"] : [manager, "test"]
  if (script === "" || script.includes("no test specified")) {
    const named = ["test:ci", "test:unit"].find((name) => name in scripts)
    if (named) return { prepare, verify: [manager, "run", named] }
    const hasPackages = manager === "pnpm" ? /^packages:/m.test(read("pnpm-workspace.yaml")) : manifest.workspaces
    return { prepare, verify: hasPackages ? workspaceTests(manager, modernYarn) : undefined }
  }
  if (!/--watch(All)?(\s|$)|(react-scripts|craco) test/.test(script)) return { prepare, verify: test }
  const once = ["test:ci", "test:run"].find((name) => name in scripts)
  return { prepare, verify: once ? [manager, "run", once] : ["env", "CI=true", ...test] }
}

const requirementFiles = /^((dev|test)[-_])?requirements([-_.](dev|tests?))?\.txt$/
const pythonManifests = ["pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "tox.ini", "pytest.ini"]

const pythonTests = ({ has, read }: RepositoryFiles, manifests: ReadonlyArray<string>): ReadonlyArray<string> => {
  const configured = ["pytest.ini", "conftest.py", "tests/conftest.py"].some(has)
  if (configured || manifests.some((name) => read(name).includes("pytest"))) return ["-m", "pytest"]
  if (has("manage.py")) return ["manage.py", "test"]
  const folder = ["tests", "test"].find((name) => has(name) && !has(`${name}/__init__.py`))
  return ["-m", "unittest", "discover", ...(folder ? ["-s", folder] : [])]
}

const python: Toolchain = (files) => {
  const { names, has, read } = files
  const requirements = names.filter((name) => requirementFiles.test(name))
  const manifests = [...pythonManifests.filter(has), ...requirements]
  if (manifests.length === 0) return undefined
  const pyproject = read("pyproject.toml")
  const tests = pythonTests(files, manifests)
  const optional = /^\[project\.optional-dependencies\][\s\S]*?(?=^\[|$(?![\s\S]))/m.exec(pyproject)?.[0] ?? ""
  const extras = optional.match(/^(dev|tests?|testing)(?=\s*=)/gm) ?? []
  const members = pyproject.includes("[tool.uv.workspace]") ? ["--all-packages"] : []
  const uvFlags = [...members, ...extras.flatMap((name) => ["--extra", name])]

  const managedBy = (prepare: Argv): Commands => ({
    prepare,
    verify: [prepare[0], "run", ...(tests.includes("pytest") ? ["pytest"] : ["python", ...tests])],
  })
  if (has("uv.lock")) return managedBy(["uv", "sync", "--frozen", ...uvFlags])
  if (has("poetry.lock") || pyproject.includes("[tool.poetry")) return managedBy(["poetry", "install"])
  if (has("pdm.lock")) return managedBy(["pdm", "install"])
  if (has("Pipfile")) return managedBy(["pipenv", "install", "--dev"])
  if (pyproject.includes("[tool.uv")) return managedBy(["uv", "sync", ...uvFlags])

  const isPackage = has("setup.py") || /^\[(project|build-system)\]/m.test(pyproject)
  const wanted = [
    ...requirements.flatMap((name) => ["-r", name]),
    ...(isPackage ? ["-e", extras.length > 0 ? `.[${extras.join(",")}]` : "."] : []),
  ]
  if (wanted.length === 0) return { verify: ["python3", ...tests] }
  const install = [...wanted, ...(tests.includes("pytest") ? ["pytest"] : [])].map(shellWord).join(" ")
  return {
    prepare: ["sh", "-c", `python3 -m venv .venv && echo '*' > .venv/.gitignore && .venv/bin/pip install ${install}`],
    verify: [".venv/bin/python", ...tests],
  }
}

/** `install` is no way to prepare: by custom it copies the program into the system. */
const taskRunner =
  (program: string, fileNames: ReadonlyArray<string>): Toolchain =>
  ({ read }) => {
    const text = fileNames.map(read).join("\n")
    const target = (...names: ReadonlyArray<string>): Argv | undefined => {
      const found = names.find((name) => new RegExp(`^([\\w-]+ +)*${name}( +[\\w-]+)* *:(?!:?=)`, "m").test(text))
      return found === undefined ? undefined : [program, found]
    }
    return { prepare: target("deps", "setup", "bootstrap"), verify: target("test", "tests", "check") }
  }

const markedBy =
  (marker: RegExp, commands: (files: RepositoryFiles) => Commands): Toolchain =>
  (files) =>
    files.names.some((name) => marker.test(name)) ? commands(files) : undefined

const taskRunners = [
  taskRunner("make", ["GNUmakefile", "Makefile", "makefile"]),
  taskRunner("just", ["justfile", "Justfile"]),
]

const isPackageAndWorkspace = (manifest: string): boolean =>
  /^\[package\]/m.test(manifest) && /^\[workspace\]/m.test(manifest) && !/^default-members/m.test(manifest)

const others: ReadonlyArray<Toolchain> = [
  markedBy(/^go\.mod$/, () => ({ prepare: ["go", "mod", "download"], verify: ["go", "test", "./..."] })),
  markedBy(/^Cargo\.toml$/, ({ read }) => ({
    prepare: ["cargo", "fetch"],
    // A root that is a package too would be tested alone.
    verify: ["cargo", "test", ...(isPackageAndWorkspace(read("Cargo.toml")) ? ["--workspace"] : [])],
  })),
  markedBy(/^pom\.xml$/, ({ has }) => ({ verify: [has("mvnw") ? "./mvnw" : "mvn", "--batch-mode", "test"] })),
  markedBy(/^(build|settings)\.gradle(\.kts)?$/, ({ has }) => ({
    verify: [has("gradlew") ? "./gradlew" : "gradle", "test"],
  })),
  markedBy(/^Gemfile$/, ({ has }) => ({
    prepare: ["bundle", "install"],
    verify: has("spec") ? ["bundle", "exec", "rspec"] : ["bundle", "exec", "rake", "test"],
  })),
  markedBy(/^composer\.json$/, ({ read }) => ({
    prepare: ["composer", "install", "--no-interaction"],
    verify: /"test"\s*:/.test(read("composer.json")) ? ["composer", "test"] : ["vendor/bin/phpunit"],
  })),
  markedBy(/^mix\.exs$/, () => ({ prepare: ["mix", "deps.get"], verify: ["mix", "test"] })),
  markedBy(/\.(slnx?|[cf]sproj)$/, () => ({ prepare: ["dotnet", "restore"], verify: ["dotnet", "test"] })),
  markedBy(/^deno\.jsonc?$/, () => ({ prepare: ["deno", "install"], verify: ["deno", "test", "--allow-all"] })),
  markedBy(/^Package\.swift$/, () => ({ verify: ["swift", "test"] })),
]

/** Another language's project may have these for a native part, which its own tools build. */
const nativeBuilds: ReadonlyArray<Toolchain> = [
  markedBy(/^CMakeLists\.txt$/, () => ({
    prepare: ["sh", "-c", "cmake -B .build && echo '*' > .build/.gitignore"],
    verify: ["sh", "-c", "cmake --build .build && ctest --test-dir .build --output-on-failure"],
  })),
  markedBy(/^meson\.build$/, () => ({
    prepare: ["meson", "setup", ".build"],
    verify: ["meson", "test", "-C", ".build", "--print-errorlogs"],
  })),
]

/** A new worktree has its submodules' folders empty, whatever the clone has. */
const submodules = markedBy(/^\.gitmodules$/, () => ({
  prepare: ["git", "submodule", "update", "--init", "--recursive"],
}))

/** A command as a person would type it in a shell. */
export const commandLine = (argv: ReadonlyArray<string>): string =>
  argv[0] === "sh" && argv[1] === "-c" && argv.length === 3 ? (argv[2] ?? "") : argv.map(shellWord).join(" ")

/** The inverse of `commandLine`. Anything but plain words is left to a shell. */
export const parseCommandLine = (line: string): Argv => {
  const [program = "", ...args] = line.trim().split(/\s+/)
  const isPlain = !program.includes("=") && /^[\w@%+:,./= -]+$/.test(line)
  return isPlain ? [program, ...args] : ["sh", "-c", line]
}

/**
 * How a checkout is installed and tested. Every language in it is installed, since a Go project may have a
 * package.json for its hooks alone. The tests are those that the project names itself, else its language's.
 */
export const commandsFor = (files: RepositoryFiles): Commands => {
  const found = (toolchains: ReadonlyArray<Toolchain>): ReadonlyArray<Commands> =>
    toolchains.flatMap((toolchain) => toolchain(files) ?? [])
  const [scripts, ofPython, tasks, ofOthers] = [found([node]), found([python]), found(taskRunners), found(others)]

  // A Makefile's `pytest` would run outside the environment that was just installed.
  const isolated = ofOthers.length === 0 ? ofPython.filter(({ prepare }) => prepare) : []
  const verify = [...scripts, ...isolated, ...tasks, ...ofOthers, ...ofPython].find((each) => each.verify)?.verify
  const native = verify ? undefined : found(nativeBuilds)[0]

  const steps = (all: ReadonlyArray<Commands>): ReadonlyArray<Argv> =>
    all.flatMap(({ prepare }) => (prepare ? [prepare] : []))
  const installs = steps([...scripts, ...ofPython, ...ofOthers])
  const [first, ...more] = [
    ...steps(found([submodules])),
    ...(installs.length > 0 ? installs : steps(tasks).slice(0, 1)),
    ...steps(native ? [native] : []),
  ]
  return {
    prepare: first && more.length > 0 ? ["sh", "-c", [first, ...more].map(commandLine).join(" && ")] : first,
    verify: verify ?? native?.verify,
  }
}
