import { describe, expect, test } from "vitest"
import { parse } from "yaml"
import { withEntry } from "../../src/domain/projects/add-entry.ts"
import { titleTemplatesFor } from "../../src/domain/projects/commit-convention.ts"
import { commandLine, commandsFor, parseCommandLine } from "../../src/domain/projects/toolchains.ts"

const checkout = (files: Record<string, string | undefined>) => ({
  names: Object.keys(files).map((path) => path.split("/")[0]),
  has: (path: string) => Object.keys(files).some((name) => `${name}/`.startsWith(`${path}/`)),
  read: (path: string) => files[path] ?? "",
})
const manifest = (more = {}) => ({ "package.json": JSON.stringify({ scripts: { test: "vitest" }, ...more }) })
const venv = "python3 -m venv .venv && echo '*' > .venv/.gitignore && .venv/bin/pip install"
const submodules = "git submodule update --init --recursive"
const extras = '[project]\nname = "a"\n[project.optional-dependencies]\ndocs = []\ntest = ["pytest"]\n[tool.x]\ndev = 1'

test.each([
  [{ ...manifest(), "package-lock.json": "" }, "npm ci", "npm test"],
  [manifest(), "npm install --no-package-lock", "npm test"],
  [{ ...manifest(), "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile", "pnpm test"],
  [{ ...manifest(), "yarn.lock": "" }, "yarn install --frozen-lockfile", "yarn test"],
  [{ ...manifest({ packageManager: "yarn@4.1.0" }), "yarn.lock": "" }, "yarn install --immutable", "yarn test"],
  [{ ...manifest(), "bun.lock": "" }, "bun install --frozen-lockfile", "bun run test"],
  [
    { ...manifest({ scripts: { test: "jest --watch", "test:ci": "jest" } }), "package-lock.json": "" },
    "npm ci",
    "npm run test:ci",
  ],
  [
    { ...manifest({ scripts: { test: 'echo "Error: no test specified"' } }), "package-lock.json": "" },
    "npm ci",
    undefined,
  ],
  [{ "pyproject.toml": extras, "uv.lock": "" }, "uv sync --frozen --extra test", "uv run pytest"],
  [{ "pyproject.toml": "[tool.poetry]\npytest = 1" }, "poetry install", "poetry run pytest"],
  [{ "pyproject.toml": extras }, `${venv} -e '.[test]' pytest`, ".venv/bin/python -m pytest"],
  [
    { "requirements.txt": "", "tests/test_a.py": "" },
    `${venv} -r requirements.txt`,
    ".venv/bin/python -m unittest discover -s tests",
  ],
  [{ "go.mod": "" }, "go mod download", "go test ./..."],
  [{ "go.mod": "", Makefile: "lint test: build\n" }, "go mod download", "make test"],
  [
    { "go.mod": "", ...manifest({ scripts: {} }), "package-lock.json": "" },
    "npm ci && go mod download",
    "go test ./...",
  ],
  [{ "Cargo.toml": "" }, "cargo fetch", "cargo test"],
  [{ "Cargo.toml": '[package]\n[workspace]\nmembers = ["a"]' }, "cargo fetch", "cargo test --workspace"],
  [{ "Cargo.toml": "", ".gitmodules": "", "CMakeLists.txt": "" }, `${submodules} && cargo fetch`, "cargo test"],
  [{ Makefile: "deps:\ntest:\n", ".gitmodules": "" }, `${submodules} && make deps`, "make test"],
  [
    { "CMakeLists.txt": "", Makefile: "all:\n" },
    "cmake -B .build && echo '*' > .build/.gitignore",
    "cmake --build .build && ctest --test-dir .build --output-on-failure",
  ],
  [{ "meson.build": "" }, "meson setup .build", "meson test -C .build --print-errorlogs"],
  [
    { ...manifest({ scripts: {} }), "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "packages:\n  - libs/*" },
    "pnpm install --frozen-lockfile",
    "pnpm --recursive --if-present run test",
  ],
  [
    { ...manifest({ scripts: {}, workspaces: ["libs/*"] }), "package-lock.json": "" },
    "npm ci",
    "npm test --workspaces --if-present",
  ],
  [{ ...manifest({ scripts: { "test:unit": "vitest" } }), "package-lock.json": "" }, "npm ci", "npm run test:unit"],
  [
    { "pyproject.toml": "[tool.uv.workspace]\n[tool.pytest]", "uv.lock": "" },
    "uv sync --frozen --all-packages",
    "uv run pytest",
  ],
  [{ "pom.xml": "", mvnw: "" }, undefined, "./mvnw --batch-mode test"],
  [{ Makefile: "test := 1\ninstall:\ncheck:\r\n" }, undefined, "make check"],
  [{ "README.md": "", "package.json": "{" }, undefined, undefined],
])("checkout %# is prepared and verified in its own way", (files, prepare, verify) => {
  const found = commandsFor(checkout(files))
  expect([found.prepare, found.verify].map((argv) => argv && commandLine(argv))).toEqual([prepare, verify])
})

test.each([
  ["npm  run check", ["npm", "run", "check"]],
  ["CI=1 npm test", ["sh", "-c", "CI=1 npm test"]],
  ["make && make 'a b'", ["sh", "-c", "make && make 'a b'"]],
])("%s is typed as a command", (line, argv) => {
  expect(parseCommandLine(line)).toEqual(argv)
})

test.each([
  [{ "commitlint.config.mjs": "" }, ["Initial commit"], "feat: {titulo}"],
  [manifest({ devDependencies: { "@commitlint/cli": "19" } }), [], "feat: {titulo}"],
  [{}, ["fix(api): a", "feat!: b", "Initial commit"], "feat: {titulo}"],
  [{}, ["fix: a", "net: b", "Add c"], undefined],
])("with %j and the history %j, titles follow %s", (files, subjects, template) => {
  expect(titleTemplatesFor(checkout(files), subjects, "loja")[0]).toBe(template)
})

describe("adding an entry only inserts text", () => {
  const entry = { repo: "~/a: b #c", titulo: "feat: {titulo}", agente: { tipo: "claude" } } as const
  const other = "    api:   # ours\n        repo: 'x'\n        agente: {tipo: codex}"

  test.each([
    ["no file", ""],
    ["only a comment", "# later"],
    ["no projects yet", "versao: 1\nprojetos: # none\n"],
    ["an empty map", "versao: 1\nprojetos: {}\n"],
    ["four spaces and no final newline", `versao: 1\nprojetos:\n${other}`],
    ["a BOM and CRLF", `\uFEFFprojetos:\n${other}\nversao: 1\n`.replaceAll("\n", "\r\n")],
    ["a key after the projects", `projetos:\n${other}\n\n# the format\nversao: 1\n...\n`],
    ["JSON", '{"versao":1,"projetos":{"api":{"repo":"x"}}}'],
  ])("%s", (_, before) => {
    const after = withEntry(before, "123", entry)
    expect(parse(after)).toEqual({ versao: 1, projetos: { ...parse(before)?.projetos, 123: entry } })
    const start = [...before].findIndex((character, index) => character !== after[index])
    expect(after.endsWith(start < 0 ? "" : before.slice(start))).toBe(true)
    if (before.includes("\r")) expect(after).not.toMatch(/[^\r]\n/)
    if (before.startsWith("{")) expect(JSON.parse(after).projetos[123]).toEqual(entry)
  })

  test("after the comments of the last entry", () => {
    const before = `versao: 1\nprojetos:\n${other}\n        # base: dev\n`
    expect(withEntry(before, "loja", entry)).toBe(
      `${before}    loja:\n      repo: "~/a: b #c"\n      titulo: "feat: {titulo}"\n      agente: {tipo: claude}\n`,
    )
  })
})
