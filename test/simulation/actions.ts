// Everything that can happen in a history. Each action is valid in any state, so that any step can be left out.
import { existsSync, utimesSync } from "node:fs"
import { dirname, join } from "node:path"
import { writeFiles } from "../support/git.ts"
import { change } from "../support/taiga/model.ts"
import { type Checker, foreignValue } from "./checker.ts"
import * as commands from "./commands.ts"
import { startAnswer, startCommand, startDaemon } from "./programs.ts"
import type { Mood } from "./world/agents.ts"
import { isOpen } from "./world/forge.ts"
import { coordinatorPane, strangerName, workspace } from "./world/herdr.ts"
import type { Fault } from "./world/link.ts"
import type { Habit, World } from "./world/world.ts"

export type Resident = "daemon" | "motor"

const branchOf = (story: string) => story.replace(/.*\//, "TG-")
const agentOf = (story: string) => branchOf(story).toLowerCase()

const sections = ["Contexto", "Pergunta", "O que fica bloqueado", "Evidências"]
const questionFile = (title: string) =>
  [`---\ntipo: duvida\ntitulo: ${title}\nautor: agente\n---`, ...sections.map((name) => `## ${name}\nAlgo.\n`)].join(
    "\n",
  )

export function actionsIn(world: World, checker: Checker) {
  const { kernel, herdr, forge, tracker, repository, requests } = world
  const { model } = checker
  const replied = new Set<string>()
  let motorLine = "motor run"
  let texts = 0
  let nextFuse = Number.POSITIVE_INFINITY

  const start = (line: string) => {
    const process = startCommand(world, line)
    process.fuse = nextFuse
    nextFuse = Number.POSITIVE_INFINITY
    return process
  }
  const orq = (command: commands.Command | undefined) => command && checker.expect(start(command.line), command)
  const record = (story: string, flags: Record<string, string>) =>
    orq(commands.recordResources(story, world.resourcesFile(story), flags))
  const resident = (name: Resident) => world.processNamed(name === "motor" ? "motor run" : name)
  const paneOf = (who: string) => (who === "coordinator" ? coordinatorPane : herdr.paneNamed(agentOf(who)))

  return {
    // A coordinator's commands.
    createWave(owner: string, stories: string[], limit: string) {
      requests.push(...stories.filter((story) => model.stories.has(story)))
      orq(commands.createWave(owner, stories, limit))
    },
    closeWave: (story: string) => orq(commands.closeWave(model.stories.get(story)?.wave ?? 1)),
    /** A wave file, which can give titles and dependencies. */
    applyWave(coordenador: string, dependencies: Record<string, string[]>, ate: string) {
      const nome = `onda-${++texts}`
      const us = Object.entries(dependencies).map(([ref, depende]) => ({ ref, depende, titulo: `Fazer ${ref}` }))
      const ondas = [{ nome, titulo: "Onda", ate, us }]
      writeFiles(world.home, { [`${nome}.json`]: JSON.stringify({ versao: 1, coordenador, ondas }) })
      requests.push(...Object.keys(dependencies).filter((story) => model.stories.has(story)))
      if (coordenador !== "motor") motorLine = `motor run --onda ${model.waves.size + 1} --acompanhar`
      start(`aplicar -f ${join(world.home, `${nome}.json`)}`)
    },
    status(story: string, status: string, force = false) {
      requests.push(story)
      orq(commands.setStatus(story, status, { force }))
    },
    cancel(story: string, undo: boolean) {
      if (undo) requests.push(story)
      orq(commands.cancel(story, undo))
    },
    ask: (story: string) => orq(commands.ask(story, `pergunta-${++texts}`)),
    /** Resolves the story's oldest open question. */
    answer(story: string) {
      const oldest = model.questionsOf(story).findIndex(([, { open }]) => open)
      if (oldest >= 0) requests.push(story)
      orq(commands.answer(story, Math.max(1, oldest + 1), `resposta-${++texts}`))
    },
    /** Answers as a person does from the phone, which leaves the question to whoever asked it. */
    reply(story: string) {
      const [key] = model.questionsOf(story).find(([, { open, answer }]) => open && answer === null) ?? []
      if (key === undefined || replied.has(key)) return
      replied.add(key)
      requests.push(story)
      startAnswer(world, key, `resposta-${++texts}`)
    },
    redo(story: string) {
      if (!forge.latestOf(story)) return
      requests.push(story)
      start(`us refazer ${story} pedido-${++texts}`)
    },
    unlink(story: string) {
      const pull = forge.latestOf(story)
      orq(pull && commands.unlink(story, pull.url))
    },
    approve(story: string) {
      const pull = forge.latestOf(story)
      if (pull) record(story, { aprovado: `${pull.url}=${pull.head}` })
    },
    dispatchTogether(story: string) {
      for (const _caller of [1, 2]) start(`us despachar ${story}`)
    },
    /** Any other command. The checker holds it to every rule but that of exact events. */
    run: (line: string) => void start(line),

    // People at work.
    prepare(story: string) {
      const branch = branchOf(story)
      repository?.addWorktree(branch)
      const checkout = repository && { repo: repository.clone, worktree: repository.worktreeOf(branch), branch }
      record(story, { ...checkout, pane: agentOf(story) })
    },
    openPane(story: string) {
      const worktree = repository?.worktreeOf(branchOf(story)) ?? ""
      const pane =
        paneOf(story) ?? herdr.openAgent(agentOf(story), existsSync(worktree) ? worktree : world.workFolder(story))
      orq(commands.setStatus(story, "exec", { pane }))
    },
    recordStranger: (story: string) => record(story, { pane: strangerName }),
    work: (story: string, upTo: "file" | "commit" | "push") => repository?.work(story, branchOf(story), upTo),
    openPull(story: string) {
      if (repository && !repository.tip("remote", branchOf(story))) return
      orq(commands.link(story, forge.open(story, branchOf(story)).url))
    },
    review(story: string, state: "draft" | "pronta" | "fechada") {
      const pull = forge.latestOf(story)
      if (pull && isOpen(pull)) pull.state = state
    },
    merge(story: string, style: "merge" | "squash") {
      const pull = forge.latestOf(story)
      if (pull && (!isOpen(pull) || (pull.byMotor && pull.state === "draft"))) return
      const head =
        pull?.head ?? (story.startsWith("lib/") && repository?.tip("remote", `orq/${story.replace("/", "-")}`))
      const mergeCommit = head && repository ? repository.merge(head, pull?.target ?? "main", style === "squash") : null
      if (pull && mergeCommit !== undefined) Object.assign(pull, { state: "mesclada", mergeCommit })
    },
    feedback(story: string, kind: "ci" | "revisao") {
      const pull = forge.latestOf(story)
      if (pull && isOpen(pull)) forge.addFeedback(pull, kind)
    },
    pushToPull(story: string) {
      const pull = forge.latestOf(story)
      if (!pull || !isOpen(pull)) return
      repository?.pushFromElsewhere(story, pull.branch)
      kernel.count("pushes by reviewers")
    },
    /** Someone else's work reaches the base, and changes the file that stories quarrel over. */
    pushToBase: () => repository?.pushSharedFile(`colega ${++texts}`),
    /** A worker asks in a file, which it writes whole. */
    askInFile(story: string) {
      const title = `arquivo-${++texts}`
      const path = join(world.workFolder(story), "pendencias", title)
      writeFiles(dirname(path), { [`${title}.md`]: questionFile(title) })
      utimesSync(`${path}.md`, kernel.now / 1000, kernel.now / 1000)
      world.questionFiles.push({ story, path, title })
      kernel.notify(`${path}.md`, "rename")
    },
    budget: (us: number, dia: number) => world.configure({ budget: { us, dia } }),
    adopt: (habits: Habit[]) => world.configure({ habits }),
    /** How the story's next turns go. */
    script: (story: string, moods: Mood[]) => void world.agents.scripts.set(story, [...moods]),
    offer(story: string) {
      const ticket = tracker.ticketOf(story)
      if (ticket) change(ticket, { tags: ["own:motor"] })
    },
    agents(mood: Mood) {
      world.agents.mood = mood
    },

    // Herdr.
    paneStatus(who: string, status: string) {
      const pane = paneOf(who)
      if (pane) herdr.setAgent(pane, status)
    },
    closePane(story: string) {
      const pane_id = paneOf(story)
      if (pane_id) herdr.ask("pane.close", { pane_id })
    },
    foreignToken(name: "orq" | "orq_mrs" | "ci", set: boolean) {
      const [kind, id] = name === "orq_mrs" ? ["workspace", workspace] : ["pane", coordinatorPane]
      const tokens = { [name]: set ? foreignValue : null }
      herdr.ask(`${kind}.report_metadata`, { [`${kind}_id`]: id, source: "other", tokens })
      world.foreignTokens.delete(`${id} ${name}`)
      if (set) world.foreignTokens.set(`${id} ${name}`, { id, name, since: kernel.uptime })
    },
    restartHerdr() {
      herdr.restart()
      world.foreignTokens.clear()
    },

    // Faults.
    overflowEvents: () => herdr.disconnect("events_lost"),
    /** Herdr's and the file system's, with no word of it. */
    dropEvents(dropping: boolean) {
      herdr.muted = dropping
      kernel.notifies = !dropping
    },
    outage(source: keyof World["links"], fault: Fault | null) {
      const link = world.links[source]
      if (link) link.fault = fault ?? undefined
      if (source === "herdr" && fault === "down") herdr.disconnect()
    },
    wait: (seconds: number) => kernel.run(seconds * 1000),
    suspendMachine: (minutes: number) => kernel.sleepThrough(minutes * 60_000),
    setClock(minutes: number) {
      for (const link of Object.values(world.links)) link?.expire()
      kernel.now += minutes * 60_000
    },
    start(name: Resident) {
      if (resident(name) || (name === "motor" && !repository)) return
      if (name === "daemon") startDaemon(world)
      else startCommand(world, motorLine)
    },
    terminate: (name: Resident) => resident(name)?.terminate(),
    killAt: (name: Resident, doom: string) => void Object.assign(resident(name) ?? {}, { doom }),
    /** SIGKILL, this many crash points from now. */
    kill(name: Resident | "next command", fuse: number) {
      if (name === "next command") nextFuse = fuse
      else if (fuse === 0) resident(name)?.kill()
      else Object.assign(resident(name) ?? {}, { fuse })
    },
  }
}

export type Actions = ReturnType<typeof actionsIn>
export type Action = { [Name in keyof Actions]: [Name, ...Parameters<Actions[Name]>] }[keyof Actions]
