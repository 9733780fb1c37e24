// A morning's snapshot, for the picture and for the tests of the screen.
export const now = Date.parse("2026-03-02T11:00:00Z")

export const ago = (minutes: number) => `${new Date(now - minutes * 60_000).toISOString().slice(0, 19)}Z`

const fresh = { updatedAt: ago(1), error: null }

export const sourceError = { code: "autenticacao", class: "autenticacao", message: "taiga suspenso: 401", at: ago(2) }

export const pane = (status: string) => ({
  status,
  agent: "claude",
  name: null,
  workspaceId: "w1",
  since: ago(6),
  ...fresh,
})

export const mergeRequest = (number: number, state: string | null, more = {}) => ({
  url: `https://gitlab.example.com/loja/api/-/merge_requests/${number}`,
  path: "loja/api",
  number,
  infrastructure: false,
  state,
  addedAt: ago(90),
  title: null,
  pipeline: null,
  approval: null,
  changesRequested: null,
  conflict: null,
  precondition: null,
  ofSpec: false,
  head: null,
  sourceBranch: `feature/${number}`,
  targetBranch: "main",
  since: ago(25),
  ...fresh,
  ...more,
})

export const question = (key: string, number: number, kind: string, text: string, more = {}) => ({
  id: `TG-${key.split("/")[1]}#P${number}`,
  story: key,
  number,
  kind,
  text,
  askedFrom: "w1:p3",
  open: true,
  answer: null,
  openedAt: ago(12),
  resolvedAt: null,
  waveId: 1,
  coordinator: "loja",
  key: `${key}#P${number}`,
  state: "aberta",
  hasDetail: false,
  options: [],
  slug: null,
  file: null,
  author: null,
  optionId: null,
  answeredAt: null,
  answeredBy: null,
  fileChanged: false,
  noCoordinator: false,
  ...more,
})

export const options = (...titles: string[]) =>
  titles.map((title, index) => ({ id: index + 1, title, description: "", recommended: false }))

export const spending = (costUsd: number | null, turnsOfUnknownCost = Number(costUsd === null)) => ({
  turns: 2,
  costUsd,
  turnsOfUnknownCost,
  inputTokens: null,
  outputTokens: null,
  seconds: 540,
})

export const motorStory = (key: string, more = {}) => ({
  story: key,
  step: null,
  stepSince: null,
  latestAction: null,
  cause: "inicial",
  round: 1,
  nextCause: null,
  branch: `orq/TG-${key.split("/")[1]}`,
  target: null,
  stackedOn: [],
  delivered: false,
  takenOver: false,
  ...spending(0, 0),
  costUsd: null,
  ...more,
})

export const motorRun = (waveId: number, more = {}) => ({
  mode: "A",
  waveId,
  list: [],
  following: true,
  startedAt: ago(52),
  endedAt: null,
  command: `orq motor run --onda ${waveId} --acompanhar`,
  pid: 4242,
  ...more,
})

export const idleMotor = { enabled: false, state: "parado", run: null, lastOutage: null, stories: [], waves: [] }

export function story(key: string, title: string | null, status: string, more = {}) {
  const [project, ref] = key.split("/")
  return {
    id: `TG-${ref}`,
    key,
    project,
    ref: Number(ref),
    waveId: 1,
    position: 1,
    dependsOn: [],
    status,
    paneId: null,
    role: null,
    round: null,
    model: null,
    effort: null,
    waitReason: null,
    spec: null,
    updatedAt: ago(30),
    mergeRequests: [],
    questions: [],
    pane: null,
    tracker: {
      title,
      status: "Em andamento",
      url: `https://taiga.example.com/project/${project}/us/${ref}`,
      epics: [],
      ...fresh,
    },
    title,
    statusSince: ago(190),
    cancelled: false,
    managed: false,
    branches: [],
    ...more,
  }
}

export const wave = (id: number, coordinator: string, title: string, stories: object[], more = {}) => ({
  id,
  coordinator,
  title,
  limit: "mr-pronta",
  order: "livre",
  createdAt: ago(300),
  closedAt: null,
  stories: stories.map((each) => ({ ...each, waveId: id })),
  name: "",
  maxParallel: null,
  waitForMerge: false,
  messages: [],
  ...more,
})

export const coordinator = (name: string, waves: object[], more = {}) => ({
  name,
  paneId: "w1:p1",
  workspaceId: "w1",
  defaultProject: name,
  registeredAt: ago(600),
  pane: pane("idle"),
  waves,
  ...more,
})

export function snapshotOf(coordinators, more = {}) {
  const stories = coordinators.flatMap(({ waves }) => waves).flatMap((each) => each.stories)
  const source = (minutes: number) => ({ queriedAt: ago(minutes), updatedAt: ago(minutes), error: null })
  return {
    version: 1,
    generatedAt: ago(0),
    coordinators,
    projects: [...new Set(stories.map(({ project }) => project))].map((project, tone) => ({ project, tone })),
    openQuestions: stories.flatMap(({ questions }) => questions).filter(({ open }) => open),
    sources: { herdr: source(0), mr: source(1), taiga: source(2) },
    conditions: [],
    suspensions: [],
    notices: [],
    motor: idleMotor,
    ...more,
  }
}

const working = (paneId: string, status: string, minutes: number, round: number | null = null) => ({
  paneId,
  pane: pane(status),
  statusSince: ago(minutes),
  round,
})

const checkout = wave(1, "loja", "Checkout em uma página", [
  story("loja/312", "Calcular o frete enquanto o CEP é digitado", "rev", {
    ...working("w1:p2", "working", 8, 2),
    mergeRequests: [mergeRequest(32, "pronta", { pipeline: "sucesso", approval: "aprovada" })],
  }),
  story("loja/313", "Pagamento por Pix com confirmação imediata", "exec", {
    ...working("w1:p3", "blocked", 41, 1),
    mergeRequests: [
      mergeRequest(33, "draft", { pipeline: "rodando" }),
      mergeRequest(412, "aberta", { infrastructure: true, pipeline: "sucesso", approval: "pendente" }),
    ],
    questions: [
      question(
        "loja/313",
        1,
        "autorizacao",
        "Posso aplicar a migration de pagamentos em homologação? Ela trava a tabela de pedidos por uns 40 s.",
      ),
    ],
  }),
  story("loja/314", "Salvar o carrinho entre dispositivos", "plan", working("w1:p4", "working", 3)),
  story("loja/315", "Cupons acumuláveis", "wait", { dependsOn: ["loja/312"] }),
  story("loja/225", "Resumo do pedido ao lado do formulário", "done", {
    ...working("w1:p5", "done", 130),
    mergeRequests: [mergeRequest(29, "mesclada")],
  }),
])

const search = wave(
  2,
  "busca",
  "Relevância e sinônimos",
  [
    story("busca/88", "Reindexar o catálogo sem parar a busca", "exec", {
      ...working("w2:p2", "working", 17, 3),
      mergeRequests: [mergeRequest(71, "aberta", { pipeline: "falhou", since: ago(4) })],
    }),
    story("busca/86", "Dicionário de sinônimos editável", "done", { mergeRequests: [mergeRequest(68, "mesclada")] }),
    story("busca/87", "Tolerar erros de digitação", "done", {
      statusSince: ago(75),
      mergeRequests: [mergeRequest(70, "mesclada")],
    }),
  ],
  { limit: "merge" },
)

export const sample = snapshotOf([
  coordinator("loja", [checkout]),
  coordinator("busca", [search], { paneId: "w2:p1" }),
  coordinator("infra", []),
])

const night = wave(3, "busca", "Relevância e sinônimos", [
  story("busca/86", "Dicionário de sinônimos editável", "done", {
    statusSince: ago(31),
    mergeRequests: [mergeRequest(68, "aberta", { pipeline: "sucesso" })],
  }),
  story("busca/87", "Tolerar erros de digitação", "exec"),
  story("busca/88", "Reindexar o catálogo sem parar a busca", "done", {
    mergeRequests: [mergeRequest(71, "aberta", { pipeline: "falhou" })],
  }),
  story("busca/89", "Destacar os termos encontrados", "wait", { statusSince: ago(52) }),
])

/** A coordinator's wave beside one that the motor is working through. */
export const withMotor = snapshotOf(
  [
    coordinator("busca", [night], { paneId: "w2:p1" }),
    coordinator("loja", [{ ...checkout, stories: checkout.stories.slice(0, 3) }]),
  ],
  {
    motor: {
      ...idleMotor,
      state: "rodando",
      run: motorRun(3),
      stories: [
        motorStory("busca/86", { delivered: true, ...spending(1.84) }),
        motorStory("busca/87", {
          step: "agente",
          stepSince: ago(6),
          latestAction: "Edit src/busca/distancia.ts",
          stackedOn: ["busca/86"],
        }),
        motorStory("busca/88", {
          step: "agente",
          stepSince: ago(2),
          latestAction: "Bash npm test -- reindexar",
          cause: "ci",
          round: 2,
          delivered: true,
          ...spending(2.37),
        }),
      ],
      waves: [{ waveId: 3, ...spending(4.21) }],
    },
  },
)

export const factsOf = (snapshot, more = {}) => ({
  snapshot,
  daemonRunning: true,
  journal: [],
  details: new Map(),
  trackers: new Map(),
  webUrl: undefined,
  ...more,
})

export const screenStateOf = (snapshot, columns: number, rows: number | undefined, more = {}) => ({
  facts: factsOf(snapshot),
  coordinator: undefined,
  view: { scroll: 0 },
  size: { columns, rows },
  now,
  coloured: true,
  ...more,
})
