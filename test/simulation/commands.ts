// The coordinator's commands, each with the events that it must write given the state that it meets.
import { readFileSync } from "node:fs"
import type { Model } from "./model.ts"

export interface Command {
  readonly line: string
  /** Undefined if it must be refused. */
  readonly expected: (model: Model) => object[] | undefined
}

const shortId = (story: string) => story.replace(/.*\//, "TG-")

type Tell = (tipo: string, detalhe: object) => object[]

const onStory = (
  story: string,
  line: string,
  expected: (tell: Tell, model: Model, state: NonNullable<ReturnType<Model["stories"]["get"]>>) => object[] | undefined,
): Command => ({
  line: `${line} --coord ana`,
  expected(model) {
    const state = model.stories.get(story)
    const tell: Tell = (tipo, detalhe) => [{ tipo, coordenador: "ana", onda_id: state?.wave, us: story, detalhe }]
    return state && expected(tell, model, state)
  },
})

export const createWave = (owner: string, stories: string[], limit: string): Command => ({
  line: `onda criar Onda --us ${stories} --ate ${limit} --coord ${owner}`,
  expected(model) {
    if (stories.some((key) => model.isInOpenWave(key) && !model.stories.get(key)?.cancelled)) return undefined
    const scope = { coordenador: owner, onda_id: model.waves.size + 1 }
    const known = stories.flatMap((key) => {
      const story = model.stories.get(key)
      return story ? [{ key, ...story, limit: model.waves.get(story.wave)?.limit }] : []
    })
    const moved = known.length > 0 && { movidas: known.map(({ key, wave }) => `${key} (da onda ${wave})`) }
    const detalhe = { titulo: "Onda", autorizacao_ate: limit, ordem: "livre", us: stories, depende_de: {}, ...moved }
    const resets = known
      .filter((story) => story.limit !== limit && story.status !== "wait")
      .map(({ key, status, limit: before }) => ({
        tipo: "us.status",
        ...scope,
        us: key,
        detalhe: { de: status, para: "wait", status: "wait", motivo: `o limite passou de ${before} para ${limit}` },
      }))
    return [{ tipo: "onda.criar", ...scope, us: null, detalhe }, ...resets]
  },
})

export const closeWave = (id: number): Command => ({
  line: `onda encerrar ${id} --coord ana`,
  expected: (model) =>
    model.waves.get(id)?.open
      ? [{ tipo: "onda.encerrar", coordenador: "ana", onda_id: id, us: null, detalhe: {} }]
      : undefined,
})

export const setStatus = (story: string, status: string, { force = false, pane = "" } = {}) =>
  onStory(
    story,
    `us status ${story} ${status}${force ? " --forcar" : ""}${pane && ` --pane ${pane}`}`,
    (tell, _, now) => {
      const leavesDone = now.status === "done" && status !== "done"
      if (leavesDone && !force) return undefined
      const changes = {
        ...(status !== now.status && { de: now.status, para: status }),
        ...(pane && pane !== now.pane && { pane_id: pane }),
        ...(leavesDone && { forcado: true }),
      }
      return Object.keys(changes).length === 0 ? [] : tell("us.status", { status, ...changes })
    },
  )

export const cancel = (story: string, undo: boolean) =>
  onStory(
    story,
    `us cancelar ${story}${undo ? " --desfazer" : ""}`,
    (tell, model, { cancelled, status, wave, dependsOn }) => {
      if (!model.isInOpenWave(story)) return undefined
      if (cancelled !== undo) return []
      const isNeeded = model.storiesOf(wave).some(([, other]) => other.dependsOn.includes(story))
      if (undo ? dependsOn.some((key) => model.stories.get(key)?.cancelled) : isNeeded) return undefined
      return undo ? tell("us.retomar", { status }) : tell("us.cancelar", { motivo: null, status })
    },
  )

export const link = (story: string, url: string) =>
  onStory(story, `mr add ${story} ${url}`, (tell, { links }) =>
    links.has(`${story} ${url}`)
      ? []
      : tell("mr.add", { url, projeto_path: "loja/app", iid: Number(url.split("/").at(-1)), iac: false }),
  )

export const unlink = (story: string, url: string) =>
  onStory(story, `mr rm ${story} ${url}`, (tell, { links }) =>
    links.has(`${story} ${url}`) ? tell("mr.rm", { url }) : undefined,
  )

export const ask = (story: string, text: string) =>
  onStory(story, `pend add ${story} ${text} --tipo duvida`, (tell, model) => {
    const id = `${shortId(story)}#P${model.questionsOf(story).length + 1}`
    return tell("pend.add", { id, tipo: "duvida", texto: text, pane_origem: null })
  })

export const answer = (story: string, number: number, text: string) =>
  onStory(story, `pend resolver ${story}#P${number} --resposta ${text}`, (tell, { questions }) =>
    questions.get(`${story}#P${number}`)?.open
      ? tell("pend.resolver", { id: `${shortId(story)}#P${number}`, resposta: text })
      : undefined,
  )

/** The file must hold each of the values by the time of the commit, and the event must count what it holds. */
export const recordResources = (story: string, file: string, flags: Record<string, string>) => {
  const words = Object.entries(flags).map(([flag, value]) => `--${flag} ${value}`)
  return onStory(story, `recursos gravar ${story} ${words.join(" ")}`, (tell) => {
    const text = readFileSync(file, "utf8")
    const values = Object.values(flags).flatMap((value) => value.split("="))
    if (!values.every((value) => text.includes(`"${value}"`))) return undefined
    const { repos, panes, aprovados } = JSON.parse(text)
    const count = (items: object | null) => Object.keys(items ?? {}).length
    return tell("recursos.gravar", {
      arquivo: file,
      repos: count(repos),
      panes: count(panes),
      aprovados: count(aprovados),
    })
  })
}
