// Everything that can happen in a history. Each action is valid in any state, so that any step can be left out.
import { existsSync } from "node:fs"
import { change } from "../support/taiga/model.ts"
import { type Checker, foreignValue } from "./checker.ts"
import * as commands from "./commands.ts"
import { startCommand, startDaemon } from "./programs.ts"
import type { Mood } from "./world/agents.ts"
import { isOpen } from "./world/forge.ts"
import { coordinatorPane, strangerName, workspace } from "./world/herdr.ts"
import type { Fault } from "./world/link.ts"
import type { World } from "./world/world.ts"

export type Resident = "daemon" | "motor"

const branchOf = (story: string) => story.replace(/.*\//, "TG-")
const agentOf = (story: string) => branchOf(story).toLowerCase()

export function actionsIn(world: World, checker: Checker) {
  const { kernel, herdr, forge, tracker, repository } = world
  const { model } = checker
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
    createWave: (owner: string, stories: string[], limit: string) => orq(commands.createWave(owner, stories, limit)),
    closeWave: (story: string) => orq(commands.closeWave(model.stories.get(story)?.wave ?? 1)),
    status: (story: string, status: string, force = false) => orq(commands.setStatus(story, status, { force })),
    cancel: (story: string, undo: boolean) => orq(commands.cancel(story, undo)),
    ask: (story: string) => orq(commands.ask(story, `pergunta-${++texts}`)),
    answer(story: string) {
      const oldest = model.questionsOf(story).findIndex(([, { open }]) => open)
      orq(commands.answer(story, Math.max(1, oldest + 1), `resposta-${++texts}`))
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
      if (pull && !isOpen(pull)) return
      const head =
        pull?.head ?? (story.startsWith("lib/") && repository?.tip("remote", `orq/${story.replace("/", "-")}`))
      if (head) repository?.merge(head, style === "squash")
      if (pull) pull.state = "mesclada"
    },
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
      else startCommand(world, "motor run")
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
