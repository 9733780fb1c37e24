import { existsSync, rmSync, writeFileSync } from "node:fs"
import { expect, test } from "vitest"
import { sh } from "../motor/world.ts"
import { concludes, makeNight } from "./world.ts"

/** Shell that SIGKILLs the motor, and goes no further, if it is the first to reach the point that the test has armed. */
const point = (name: string) =>
  `if [ -e "$HOME/${name}" ] && rm "$HOME/${name}" 2>/dev/null; then kill -9 "$(cat "$HOME/state/motor.lock")"; exit 1; fi`

const around = (name: string, script: string) =>
  `${point(`before ${name}`)}\n${script}\nstatus=$?\n${point(`after ${name}`)}\nexit $status`

const agent = `
mkdir "$HOME/running-$n" || echo $n >> "$HOME/overlaps"
trap 'rmdir "$HOME/running-$n"' EXIT; trap exit TERM
${around("agent", `echo "$ORQ_CAUSA" > "$n-$ORQ_CAUSA.txt"; ${concludes()}; echo "$n $ORQ_CAUSA" >> "$HOME/finished"`)}`

test("three stories survive a SIGKILL before and after each action, and repeat nothing", {
  timeout: 400_000,
}, async () => {
  const night = await makeNight({
    forge: "github",
    agent,
    project: { preparar: sh(around("preparar", "true")), verificar: sh(around("verificar", "true")) },
  })
  const { forge, url } = night
  const git = `#!/bin/sh\nverb=$3; [ "$3" = -c ] && verb=$5\n${around("$verb", 'git "$@"')}\n`
  writeFileSync(night.file("git"), git, { mode: 0o755 })
  const orq = night.with({ ORQ_GIT_BIN: night.file("git") })
  let motor: ReturnType<typeof orq.start>

  forge.route((_, { method, path, body }) => {
    const action = method === "POST" && (path.endsWith("/pulls") ? "create" : /ThreadReply/.test(body) && "reply")
    const side = ["before", "after"].find((each) => existsSync(night.file(`${each} ${action}`)))
    if (side === undefined) return undefined
    rmSync(night.file(`${side} ${action}`))
    motor.child.kill("SIGKILL")
    return side === "before" ? { status: 502, body: {} } : undefined
  })
  const killAround = async (...actions: string[]) => {
    for (const name of actions.flatMap((action) => [`before ${action}`, `after ${action}`])) {
      night.touch(name)
      motor = orq.start("motor run --onda 1")
      expect(await motor.ended, name).toMatchObject({ signal: "SIGKILL" })
    }
    await orq.json("motor run --onda 1")
  }

  await night.wave("1,2,3")
  await killAround("fetch", "worktree", "preparar", "agent", "verificar", "commit", "push", "create")
  for (const ref of [1, 2, 3]) forge.comment(url(ref), { body: "Mude isto." })
  await killAround("reply")

  expect(night.text("overlaps")).toBe("")
  expect(night.text("finished").trim().split("\n").sort()).toEqual(
    [1, 2, 3].flatMap((ref) => [`${ref} inicial`, `${ref} revisao`]),
  )
  expect(forge.list()).toHaveLength(3)
  for (const ref of [1, 2, 3]) {
    expect(forge.diff(url(ref))).toEqual([`${ref}-inicial.txt`, `${ref}-revisao.txt`])
    expect(forge.replies(url(ref))).toHaveLength(1)
  }
  expect([night.statuses(), night.claims(), night.questions()]).toEqual([["done", "done", "done"], [], []])
})
