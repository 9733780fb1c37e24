import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import type { Actions } from "./actions.ts"
import type { Checker } from "./checker.ts"
import { checkExplanations } from "./explanations.ts"
import { attend, undelivered, unheeded } from "./morning.ts"
import { untold } from "./notices.ts"
import { isOpen, type Pull } from "./world/forge.ts"
import { coordinatorPane, strangerName, workspace } from "./world/herdr.ts"
import { secret } from "./world/vault.ts"
import { nightStories, type World } from "./world/world.ts"

/** A notice to a pane in focus takes two rounds, and several may be in line. */
const maxRounds = 32
/** How often the person comes back in the morning. Each story may need an answer, a turn and a merge. */
const maxVisits = 20
/** Longer than any suspension, backoff or silence that orq waits out, even after the clock went back. */
const roundMinutes = 8 * 60

const labels = { wait: "Wait", plan: "Plan", exec: "Exec", rev: "Rev", done: "Done" }

/** Whether the story has nothing left that the cleanup should wait for or preserve. */
function isCleanable(world: World, { model, database }: Checker, story: string) {
  const { forge, repository, herdr, resourcesFile, hasLanded } = world
  const { aprovados, panes, repos } = JSON.parse(readFileSync(resourcesFile(story), "utf8"))
  const pulls = model.linksOf(story).flatMap(({ url }) => forge.at(url) ?? [])
  const merged = pulls.filter(({ state }) => state === "mesclada")
  // A child's merge into it may have come too late for the base, which has since changed the same lines.
  const isUnprovable = database
    .prepare("SELECT 1 FROM ext_condicao WHERE chave = ? AND mensagem LIKE 'branch_remota %mexeu nas mesmas linhas%'")
    .get(story)
  const needsItsBranch = (pull: Pull) =>
    merged.some(({ branch }) => branch === pull.target) &&
    pull.state !== "fechada" &&
    (isOpen(pull) || !hasLanded(pull.story) || isUnprovable)
  const isBusy = ({ agent_status }) => agent_status === "working" || agent_status === "blocked"
  return (
    merged.length > 0 &&
    merged.every(({ target }) => target === "main") &&
    !forge.pulls.some(needsItsBranch) &&
    !model.questionsOf(story).some(([, { open }]) => open) &&
    !["plan", "exec"].includes(model.stories.get(story)?.status ?? "") &&
    !pulls.some(isOpen) &&
    merged.every(({ url, head }) => aprovados?.[url] === head) &&
    (repos ?? []).every(({ branch }) => merged.some((pull) => pull.branch === branch)) &&
    !repository?.pieces.some((piece) => piece.story === story && !piece.merged) &&
    !panes?.includes(strangerName) &&
    !herdr.ask("agent.list").agents.some(isBusy) &&
    // A second generation has rules of its own.
    !repos?.some(({ branch }) => /-r\d/.test(branch))
  )
}

/** What orq has left undone in a world at peace. */
function* unfinished(world: World, checker: Checker) {
  const { forge, herdr, foreignTokens, resourcesFile } = world
  const { model, database } = checker
  const rows = (sql: string) => database.prepare(sql).pluck().all()

  for (const { story, url, state } of model.links.values()) {
    const truth = forge.at(url)?.state
    if (model.isInOpenWave(story) && state !== truth) yield `${url} is ${truth}, and orq says ${state}`
  }
  for (const story of model.stories.keys()) {
    if (existsSync(resourcesFile(story)) && isCleanable(world, checker, story)) yield `${story} was not cleaned`
  }

  const open = [...model.waves].filter(([, wave]) => wave.open)
  const openQuestions = (story: string) => model.questionsOf(story).filter(([, question]) => question.open).length
  const unmerged = rows("SELECT projeto || '/' || ref FROM ext_entrega WHERE estado NOT IN ('mesclada', 'fechada')")
  for (const [id, { owner, limit }] of open) {
    const stories = model.storiesOf(id)
    const isOver = ([key, { status }]) =>
      status === "done" &&
      openQuestions(key) === 0 &&
      !model.linksOf(key).some(isOpen) &&
      !unmerged.includes(key) &&
      !existsSync(resourcesFile(key))
    // A wave without stories, cancelled or not, is its coordinator's to fill or to close.
    const isEmpty = ![...model.stories.values()].some(({ wave }) => wave === id)
    if (limit !== "plano" && !isEmpty && stories.every(isOver)) yield `wave ${id} was not closed`
    const isMotorOn = world.processNamed("motor run") && rows("SELECT ligado FROM ext_motor")[0]
    const waiting = stories.find(([key, { status }]) => status === "wait" && openQuestions(key) === 0)
    // The morning judges those that may be waiting for a dependency or for money.
    if (owner === "motor" && isMotorOn && waiting && !nightStories.includes(waiting[0]))
      yield `the motor left ${waiting[0]} waiting`
  }

  const led = open.filter(([, { owner }]) => owner === "ana").flatMap(([id]) => model.storiesOf(id))
  const counts = [
    ...Object.entries(labels).map(([status, label]) => [
      led.filter(([, story]) => story.status === status).length,
      label,
    ]),
    [led.reduce((sum, [key]) => sum + openQuestions(key), 0), "pend"],
  ]
  const blocked = led.some(([, { pane }]) => pane && herdr.pane(pane)?.agent_status === "blocked")
  const ready = led.flatMap(([key]) => model.linksOf(key)).filter(({ state }) => state === "pronta")
  const summaryOf = (parts: typeof counts) =>
    (blocked ? "⚠ " : "") + parts.flatMap((part) => (part[0] ? part.join(" ") : [])).join("·")
  const questionsFirst = [...counts.slice(-1), ...counts.slice(0, -1)]
  const wanted = [
    [coordinatorPane, "orq", summaryOf(summaryOf(counts).length > 22 ? questionsFirst : counts)],
    [workspace, "orq_mrs", ready.map(({ url }) => `app#${url.split("/").at(-1)}`).join(" ")],
  ] as const
  const inAnyOrder = (text = "") => text.split(" ").sort().join()
  for (const [id, name, text] of wanted) {
    const shown = herdr.tokens(id)[name]
    if (foreignTokens.has(`${id} ${name}`) || inAnyOrder(shown) === inAnyOrder(text)) continue
    yield `the token ${name} says "${shown ?? ""}" in place of "${text}"`
  }

  for (const story of rows("SELECT projeto || '/' || ref FROM ext_reivindicacao WHERE dono = 'motor'") as string[]) {
    const isKept = model.stories.get(story)?.pane || model.linksOf(story).some(isOpen) || unmerged.includes(story)
    if (!isKept) yield `${story} is still claimed`
  }
  const passing =
    "'indisponivel', 'autenticacao', 'limite_de_taxa', 'inesperado', 'mr_nao_conferida', 'aborto_sistemico'"
  yield* rows(
    `SELECT format('%s %s still says %s', controlador, chave, mensagem) FROM ext_condicao WHERE motivo IN (${passing})`,
  )
}

/** Everything that a pass could change, less the times at which it last looked. */
const fingerprint = ({ herdr, forge, tracker, repository }: World, { events, database }: Checker) =>
  JSON.stringify({
    events,
    herdr: herdr.writes,
    pulls: forge.pulls,
    tickets: tracker.tickets.map(({ version, comments }) => [version, comments.length]),
    git: repository?.writes,
    ...Object.fromEntries(
      Object.entries({
        ext_condicao: "controlador, chave, motivo",
        ext_reivindicacao: "*",
        ext_resgate: "id",
        token_publicado: "*",
      }).map(([table, columns]) => [table, database.prepare(`SELECT ${columns} FROM ${table} ORDER BY 1`).raw().all()]),
    ),
  })

/** Lets these minutes go by, and then gives orq until it falls silent. */
async function letPass({ kernel, agents, herdr }: World, actions: Actions, minutes: number) {
  // The coordinator's agent has dealt with whatever it was last told.
  if (herdr.pane(coordinatorPane)?.agent_status !== "idle") actions.paneStatus("coordinator", "idle")
  actions.suspendMachine(minutes)
  await kernel.run(2000)
  for (let lines = 0, left = 30; left > 0 && (kernel.trace.length > lines || agents.working.size > 0); left--) {
    lines = kernel.trace.length
    await kernel.run(2000)
  }
}

/** Lets hours pass at a time, until one such round changes nothing and nothing is left undone. */
async function settle(world: World, checker: Checker, actions: Actions) {
  const { kernel } = world
  let undone: unknown[] = ["it keeps changing"]
  for (let round = 0; round < maxRounds && undone.length > 0 && !kernel.failure; round++) {
    const before = fingerprint(world, checker)
    await letPass(world, actions, roundMinutes)
    checker.afterStep()
    undone =
      fingerprint(world, checker) === before
        ? [unfinished, untold, unheeded].flatMap((rule) => [...rule(world, checker)])
        : ["it keeps changing"]
  }
  if (undone.length > 0) kernel.fail(`the state does not converge: ${undone.join("; ")}`)
}

/** The database and the logs are shown on every screen. A rescue only keeps the files that the agent itself wrote. */
function checkStoredSecrets({ home, kernel }: World) {
  const holder = readdirSync(join(home, "state"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.parentPath.includes("resgate"))
    .find(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(secret))
  if (holder) kernel.fail(`a secret was stored: in ${holder.name}`)
}

/** Stops the faults. The state must then settle where it should, and a new daemon must find nothing to do. */
export async function converge(world: World, checker: Checker, actions: Actions, isNight: boolean) {
  const { kernel } = world
  kernel.log("> the faults stop")
  for (const process of kernel.processes) process.spare()
  for (const source of Object.keys(world.links)) actions.outage(source, null)
  actions.dropEvents(false)
  actions.agents("quick")
  world.agents.scripts.clear()
  await kernel.run(1000)
  actions.start("daemon")
  // Otherwise what a dead motor left is for the reaper.
  if (kernel.counts["motor.ligar"] && (isNight || kernel.dice.chance(0.7))) actions.start("motor")
  await settle(world, checker, actions)
  await checkExplanations(world, checker)

  if (isNight) {
    kernel.log("> the morning comes")
    for (let visit = 0, isSettled = true; visit < maxVisits && !kernel.failure; visit++) {
      const hasActed = attend(world, checker, actions)
      if (isSettled && !hasActed) break
      await kernel.run(100)
      actions.start("motor")
      await (hasActed ? letPass(world, actions, 2) : settle(world, checker, actions))
      isSettled = !hasActed
    }
    const left = [...undelivered(world, checker)]
    if (left.length > 0) kernel.fail(`the state does not converge: ${left.join("; ")}`)
  }

  const settled = fingerprint(world, checker)
  actions.kill("daemon", 0)
  actions.start("daemon")
  await kernel.run(1000)
  const after = fingerprint(world, checker)
  if (after !== settled) kernel.fail(`a further pass changed the state: from ${settled} to ${after}`)
  // Closing a file drops the whole process's locks on it, so this comes last.
  if (isNight) checkStoredSecrets(world)
}
