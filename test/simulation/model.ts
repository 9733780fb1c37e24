export interface Event {
  readonly tipo: string
  readonly coordenador: string | null
  readonly onda_id: number | null
  readonly us: string | null
  readonly detalhe: Record<string, never>
}

interface Story {
  wave: number
  status: string
  pane: string | null
  cancelled: boolean
  dependsOn: string[]
}

/** What the database should hold, going by the diary alone. */
export class Model {
  readonly waves = new Map<number, { owner: string | null; limit: string; open: boolean }>()
  readonly stories = new Map<string, Story>()
  /** By story and URL. */
  readonly links = new Map<string, { story: string; url: string; state: string | null }>()
  /** By story and number. */
  readonly questions = new Map<string, { story: string; text: string; open: boolean; answer: string | null }>()

  /** Throws if the event does not follow from those before it. */
  apply({ tipo, coordenador, onda_id, us, detalhe }: Event) {
    const key = us ?? ""
    const story = this.stories.get(key) as Story
    const link = `${key} ${detalhe.url}`
    const question = `${key}#${String(detalhe.id).split("#")[1]}`
    const given = (holds: unknown) => {
      if (!holds) throw new Error(`${tipo} ${key} ${JSON.stringify(detalhe)} does not follow from the diary before it`)
    }
    switch (tipo) {
      case "onda.criar":
        this.waves.set(onda_id as number, { owner: coordenador, limit: detalhe.autorizacao_ate, open: true })
        for (const each of detalhe.us as string[]) {
          const before = this.stories.get(each) ?? { status: "wait", pane: null }
          const dependsOn = detalhe.depende_de[each] ?? []
          this.stories.set(each, { ...before, wave: onda_id as number, cancelled: false, dependsOn })
        }
        return
      case "onda.encerrar":
        given(this.waves.get(onda_id as number)?.open)
        return void Object.assign(this.waves.get(onda_id as number) ?? {}, { open: false })
      case "us.status":
        given(story.status === (detalhe.de ?? detalhe.status))
        return void Object.assign(story, { status: detalhe.status, pane: detalhe.pane_id ?? story.pane })
      case "us.cancelar":
      case "us.retomar":
        return void Object.assign(story, { cancelled: tipo === "us.cancelar" })
      case "mr.add":
        given(!this.links.has(link))
        return void this.links.set(link, { story: key, url: detalhe.url, state: null })
      case "mr.rm":
        return given(this.links.delete(link))
      case "mr.estado":
        given(this.links.get(link)?.state === detalhe.de && detalhe.de !== detalhe.para)
        given(coordenador === this.waves.get(story.wave)?.owner)
        return void this.links.set(link, { story: key, url: detalhe.url, state: detalhe.para })
      case "pend.add":
        given(!this.questions.has(question))
        given(
          !detalhe.texto.startsWith("arquivo-") ||
            this.questionsOf(key).every(([, { text }]) => text !== detalhe.texto),
        )
        return void this.questions.set(question, { story: key, text: detalhe.texto, open: true, answer: null })
      case "pend.responder":
        given(this.questions.get(question)?.open)
        return void Object.assign(this.questions.get(question) ?? {}, { answer: detalhe.texto })
      case "pend.resolver":
        given(this.questions.get(question)?.open)
        return void Object.assign(this.questions.get(question) ?? {}, { open: false, answer: detalhe.resposta })
    }
  }

  /** In the form of `storedFacts`. */
  facts() {
    return [
      ...Array.from(this.waves, ([id, { owner, limit, open }]) => `wave ${id} ${owner} ${limit} ${+open}`),
      ...Array.from(
        this.stories,
        ([key, us]) => `story ${key} ${us.wave} ${us.status} ${us.pane ?? ""} ${+us.cancelled}`,
      ),
      ...Array.from(this.links, ([key, { state }]) => `link ${key} ${state ?? ""}`),
      ...Array.from(this.questions, ([key, { open, answer }]) => `question ${key} ${+open} ${answer ?? ""}`),
    ]
  }

  isInOpenWave = (story: string) => this.waves.get(this.stories.get(story)?.wave ?? 0)?.open === true

  linksOf = (story: string) => [...this.links.values()].filter((link) => link.story === story)

  questionsOf = (story: string) => [...this.questions].filter(([, question]) => question.story === story)

  /** Those that count in the wave. */
  storiesOf = (wave: number) => [...this.stories].filter(([, story]) => story.wave === wave && !story.cancelled)
}

export const storedFacts = `
  SELECT format('wave %d %s %s %d', id, coordenador, autorizacao_ate, encerrada_em IS NULL) FROM onda
  UNION ALL SELECT format('story %s/%d %d %s %s %d', projeto, ref, onda_id, status, pane_id, cancelada_em IS NOT NULL)
    FROM us LEFT JOIN ext_cancelamento USING (onda_id, projeto, ref)
  UNION ALL SELECT format('link %s/%d %s %s', projeto, ref, url, estado) FROM mr
  UNION ALL SELECT format('question %s/%d#P%d %d %s', projeto, ref, numero, aberta, resposta) FROM pendencia`
