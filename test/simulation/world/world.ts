import { join } from "node:path"
import { writeFiles } from "../../support/git.ts"
import { isolatedEnv } from "../../support/orq.ts"
import { Kernel } from "../kernel.ts"
import { SimulatedAgents } from "./agents.ts"
import { SimulatedForge } from "./forge.ts"
import { SimulatedHerdr } from "./herdr.ts"
import { Repository } from "./repository.ts"
import { SimulatedTracker } from "./tracker.ts"
import { secretReference } from "./vault.ts"

/** People work on these, under the coordinator `ana`. */
export const manualStories = ["loja/1", "loja/2", "loja/3"]
/** The motor delivers `api` as MRs, and `lib` as branches. */
export const motorStories = ["api/11", "api/12", "lib/21"]
/** It works on these at once, reacts to their MRs, and keeps to a budget. */
export const nightStories = ["web/31", "web/32", "web/33"]
export const allStories = [...manualStories, ...motorStories, ...nightStories]

/** They look like a story's, and are nobody's. */
export const strangerFiles = ["work/loja/TG-99/plano.md", "work/loja/notas.md", "tmp/loja/TG-99/dump.sql"]

/** What a project may have between an agent's turn and the push, besides `verificar`. */
export type Habit = "preparar" | "revisor" | "hook"

/** More than any history spends. */
export const ampleBudget = 1000

const agente = { tipo: "comando", argv: ["agent"] }
const projectsWith = ({ budget: orcamento, habits }: World) => ({
  versao: 1,
  projetos: {
    api: { repo: "app", tracker: "taiga", entrega: "pr", agente },
    lib: { repo: "app", entrega: "branch", agente },
    web: {
      repo: "app",
      tracker: "taiga",
      entrega: "pr",
      agente,
      verificar: ["verify"],
      ...(habits.includes("preparar") && { preparar: ["prepare"] }),
      ...(habits.includes("revisor") && { revisor: { tipo: "comando", argv: ["reviewer"] } }),
      paralelo: 2,
      reagir: ["ci", "revisao", "conflito"],
      segredos: { API_TOKEN: secretReference },
      orcamento,
    },
  },
})

/** Everything around orq, under one temporary HOME. Without a template of the repository there is no git. */
export class World {
  readonly kernel = new Kernel()
  readonly env: Record<string, string | undefined>
  readonly repository: Repository | undefined
  readonly herdr: SimulatedHerdr
  readonly forge: SimulatedForge
  readonly tracker: SimulatedTracker
  readonly agents: SimulatedAgents
  /** What other producers have put in the sidebar, by holder and name, with the uptime at which they did. */
  readonly foreignTokens = new Map<string, { id: string; name: string; since: number }>()
  /** In US dollars, for the night's stories. */
  budget = { us: ampleBudget, dia: ampleBudget }
  habits: readonly Habit[] = []
  /** A story's key for each time that a person has asked something of it. */
  readonly requests: string[] = []
  /** `path` lacks the extension. */
  readonly questionFiles: Array<{ story: string; path: string; title: string }> = []

  constructor(
    readonly home: string,
    repositoryTemplate?: string,
  ) {
    const { kernel } = this
    this.env = { ...isolatedEnv(home), ORQ_PROJETOS: join(home, "projetos.yaml"), ORQ_AVISOS: "1" }
    this.configure({})
    writeFiles(home, Object.fromEntries(strangerFiles.map((name) => [name, "not orq's\n"])))
    this.repository = repositoryTemplate === undefined ? undefined : new Repository(kernel, home, repositoryTemplate)
    this.herdr = new SimulatedHerdr(kernel, home)
    this.forge = new SimulatedForge(kernel, this.repository)
    this.tracker = new SimulatedTracker(kernel, allStories)
    this.agents = new SimulatedAgents(kernel, this.repository)
  }

  get links() {
    return {
      herdr: this.herdr.link,
      forge: this.forge.link,
      tracker: this.tracker.link,
      remote: this.repository?.remote,
    }
  }

  configure(changes: Partial<Pick<World, "budget" | "habits">>) {
    Object.assign(this, changes)
    if (changes.habits?.includes("hook")) this.repository?.installHook()
    writeFiles(this.home, { "projetos.yaml": JSON.stringify(projectsWith(this)) })
  }

  /** Some of its work has reached the base. */
  hasLanded = (story: string) =>
    this.forge.pulls.some((pull) => pull.story === story && pull.state === "mesclada" && pull.target === "main") ||
    this.repository?.pieces.some((piece) => piece.story === story && piece.merged) === true

  isAlive = (pid: number) => this.kernel.processes.some((process) => process.alive && process.pid === pid)

  processNamed = (name: string) => this.kernel.processes.find((process) => process.alive && process.name.includes(name))

  workFolder = (story: string) => join(this.home, "work", story.replace("/", "/TG-"))

  resourcesFile = (story: string) => join(this.workFolder(story), "recursos.json")
}
