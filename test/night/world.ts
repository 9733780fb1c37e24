import { hostAt, makeWorld, works } from "../motor/world.ts"
import { type Clients, startForge } from "../support/forge/index.ts"
import { started } from "../support/orq.ts"

const hosts = { github: "https://github.com/acme/app", gitlab: "https://gitlab.test/acme/app" }

/** Shell that notes each turn as `<ref> <cause>`, keeps its brief, and sets `$n` to the story's number. */
const noting = `n=\${ORQ_US##*/}; echo "$n $ORQ_CAUSA" >> "$HOME/turns"; cat > "$HOME/brief-$n"`

/** Shell that ends a turn with a summary and a cost. */
export const concludes = (cost = 0.25) =>
  `printf '{"estado":"concluido","resumo":"Fiz %s por %s.","custo_usd":${cost}}' "$n" "$ORQ_CAUSA" > "$ORQ_VEREDITO"`

/** Shell that waits until the test makes this file in the home folder. */
export const waitsFor = (name: string) => `while [ -e "$0" ] && [ ! -e "$HOME/${name}" ]; do sleep 0.1; done`

/** A chain of three, a diamond and a lone story. */
export const waveOfEight = [
  "1,2,3,4,5,6,7,8",
  "--depende 2:1 --depende 3:2 --depende 5:4 --depende 6:4 --depende 7:5 --depende 7:6",
] as const

interface Options {
  /** Without one, the project delivers branches. */
  forge?: keyof typeof hosts
  clients?: Clients
  agent?: string
  project?: object
  env?: Record<string, string | undefined>
}

/** A project that works four stories at once and reacts to everything, on a remote that refuses forced pushes. */
export async function makeNight({ forge: kind, clients, agent = works, project, env }: Options = {}) {
  const server = await started(startForge({ clients }))
  const world = makeWorld({
    agent: `${noting}\n${agent}`,
    project: {
      entrega: kind ? "pr" : "branch",
      forja: kind,
      paralelo: 4,
      reagir: ["ci", "revisao", "conflito"],
      ...project,
    },
    env: { ...server.env, ORQ_DOCKER_BIN: "/bin/true", ...env },
  })
  const { origin } = world.repo
  origin.git("config", "receive.denyNonFastForwards", "true")
  if (kind) {
    server.putProject(hosts[kind], { bare: origin.path })
    hostAt(world, `${hosts[kind]}.git`)
  }
  const mrsOf = (ref: number) => server.list().filter(({ sourceBranch }) => sourceBranch === `orq/loja-${ref}`)
  const mr = (ref: number) => mrsOf(ref).at(-1) ?? ({} as never)

  return {
    ...world,
    forge: server,
    mrsOf,
    /** The story's latest MR. */
    mr,
    url: (ref: number) => mr(ref).url,
    /** Sorted, since stories run side by side. */
    turns: () => world.text("turns").split("\n").filter(Boolean).sort(),
    /** A file on the remote: in a story's branch, or in the base. */
    show: (where: number | "main", path: string) =>
      origin.git("show", `${where === "main" ? where : `orq/loja-${where}`}:${path}`),
    touch: (name: string) => world.repo.write({ [`../${name}`]: "" }),
  }
}

export type Night = Awaited<ReturnType<typeof makeNight>>
