import { existsSync, readFileSync } from "node:fs"
import type { Actions } from "./actions.ts"
import type { Checker } from "./checker.ts"
import { isOpen } from "./world/forge.ts"
import { coordinatorPane, strangerName, workspace } from "./world/herdr.ts"
import type { World } from "./world/world.ts"

const maxRounds = 8
/** Longer than any suspension, backoff or silence that orq waits out, even after the clock went back. */
const roundMinutes = 8 * 60

const labels = { wait: "Wait", plan: "Plan", exec: "Exec", rev: "Rev", done: "Done" }

/** Whether the story has nothing left that the cleanup should wait for or preserve. */
function isCleanable({ forge, repository, herdr, resourcesFile }: World, { model }: Checker, story: string) {
  const { aprovados, panes, repos } = JSON.parse(readFileSync(resourcesFile(story), "utf8"))
  const pulls = model.linksOf(story).flatMap(({ url }) => forge.at(url) ?? [])
  const merged = pulls.filter(({ state }) => state === "mesclada")
  const isBusy = ({ agent_status }) => agent_status === "working" || agent_status === "blocked"
  return (
    merged.length > 0 &&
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
  const undelivered = rows("SELECT projeto || '/' || ref FROM ext_entrega WHERE estado NOT IN ('mesclada', 'fechada')")
  for (const [id, { owner, limit }] of open) {
    const stories = model.storiesOf(id)
    const isOver = ([key, { status }]) =>
      status === "done" &&
      openQuestions(key) === 0 &&
      !model.linksOf(key).some(isOpen) &&
      !undelivered.includes(key) &&
      !existsSync(resourcesFile(key))
    // A wave without stories, cancelled or not, is its coordinator's to fill or to close.
    const isEmpty = ![...model.stories.values()].some(({ wave }) => wave === id)
    if (limit !== "plano" && !isEmpty && stories.every(isOver)) yield `wave ${id} was not closed`
    const isMotorOn = world.processNamed("motor run") && rows("SELECT ligado FROM ext_motor")[0]
    const waiting = stories.find(([key, { status }]) => status === "wait" && openQuestions(key) === 0)
    if (owner === "motor" && isMotorOn && waiting) yield `the motor left ${waiting[0]} waiting`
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
    const isKept = model.stories.get(story)?.pane || model.linksOf(story).some(isOpen) || undelivered.includes(story)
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

/** Stops the faults. The state must then settle where it should, and a new daemon must find nothing to do. */
export async function converge(world: World, checker: Checker, actions: Actions) {
  const { kernel } = world
  kernel.log("> the faults stop")
  for (const process of kernel.processes) process.spare()
  for (const source of Object.keys(world.links)) actions.outage(source, null)
  actions.dropEvents(false)
  actions.agents("quick")
  await kernel.run(1000)
  actions.start("daemon")
  // Otherwise what a dead motor left is for the reaper.
  if (kernel.counts["motor.ligar"] && kernel.dice.chance(0.7)) actions.start("motor")

  const isQuietRound = async () => {
    const before = fingerprint(world, checker)
    actions.suspendMachine(roundMinutes)
    await kernel.run(4000)
    checker.afterStep()
    return fingerprint(world, checker) === before
  }
  let undone: unknown[] = ["it keeps changing"]
  for (let round = 0; round < maxRounds && undone.length > 0 && !kernel.failure; round++) {
    undone = (await isQuietRound()) ? [...unfinished(world, checker)] : ["it keeps changing"]
  }
  if (undone.length > 0) return kernel.fail(`the state does not converge: ${undone.join("; ")}`)

  const settled = fingerprint(world, checker)
  actions.kill("daemon", 0)
  actions.start("daemon")
  await kernel.run(1000)
  const after = fingerprint(world, checker)
  if (after !== settled) kernel.fail(`a further pass changed the state: from ${settled} to ${after}`)
}
