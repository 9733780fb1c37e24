import { writeFileSync } from "node:fs"
import { expect, test } from "vitest"
import { makeRepo } from "../support/git.ts"
import { makeWorld, sh, works } from "./world.ts"

test("a hook manager that preparar sets up for the whole clone serves every story, and is then taken back", async () => {
  const install = `mkdir -p .hooks; echo '*' > .hooks/.gitignore; until git config core.hooksPath .hooks; do :; done
    printf '#!/bin/sh\\necho "$ORQ_US" >> "$HOME/hook-runs"\\n' > .hooks/pre-commit; chmod +x .hooks/pre-commit`
  const inTurn = `case $ORQ_US in */1) after=started ;; *) after=delivered; touch "$HOME/started" ;; esac
    until [ -e "$HOME/$after" ]; do sleep 0.05; done`
  const world = makeWorld({ agent: `${inTurn}; ${works}`, project: { preparar: sh(install), paralelo: 2 } })
  world.repo.git("config", "core.hooksPath", "mine")
  const running = world.motor("--issues 1 2")
  await expect.poll(() => world.statuses()[0], { timeout: 60_000 }).toBe("done")
  writeFileSync(world.file("delivered"), "")
  expect(await running).toMatchObject({ exit: 0 })
  expect([world.text("hook-runs"), world.repo.git("config", "core.hooksPath")]).toEqual(["loja/1\nloja/2\n", "mine"])
})

test("a story that is brought up to the base does not undo the base's move of a submodule", async () => {
  const world = makeWorld({ agent: "git submodule update --init; exit 1" })
  writeFileSync(world.file(".gitconfig"), '[protocol "file"]\nallow = always\n')
  const library = makeRepo({ name: "library" })
  const { git } = world.repo
  git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", library.origin.path, "my lib")
  world.repo.commit({}, "Add the library")
  git("push", "--quiet")
  await world.motor("--issues 1")

  const newer = library.advance({ "news.txt": "news" })
  git("update-index", "--cacheinfo", `160000,${newer},my lib`)
  git("commit", "--quiet", "--message", "Update the library")
  git("push", "--quiet")
  world.setAgent(works)
  expect(await world.motor("--issues 1")).toMatchObject({ exit: 0 })
  expect(world.repo.origin.git("diff", "--name-only", "main", "orq/loja-1")).toBe("us-1.txt")
})
