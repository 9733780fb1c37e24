import type { News } from "./connection.ts"
import { askingForFragment, heldRowsHeader } from "./protocol.ts"
import { content, heldRows, update } from "./update.ts"

const clock = (): string => new Date().toLocaleTimeString("pt-BR", { hour: "2-digit", minute: "2-digit" })

let currentAt = clock()
let isFetching = false
let isWanted = false

const showConnection = (trouble: string | undefined): void => {
  const banner = document.getElementById("conexao")
  const text = trouble ? `${trouble} O que você vê é das ${currentAt}, e o que escreveu está guardado.` : ""
  if (banner && banner.textContent !== text) banner.textContent = text
  document.documentElement.dataset.connection = trouble ? "lost" : "live"
  if (!trouble) currentAt = clock()
}

const fetchContent = async (): Promise<void> => {
  try {
    const response = await fetch(content().dataset.source ?? "", {
      headers: { ...askingForFragment, [heldRowsHeader]: heldRows() },
      signal: AbortSignal.timeout(20_000),
    })
    if (response.status === 401) return showConnection("Seu login terminou: rode orq web para entrar de novo.")
    if (!response.ok) return showConnection("Sem conexão com a Central.")
    update(await response.text())
    showConnection(undefined)
  } catch {
    showConnection("Sem conexão com a Central.")
  }
}

/** One request at a time, and one more if a change came meanwhile. */
export const refresh = async (): Promise<void> => {
  isWanted = true
  if (isFetching) return
  isFetching = true
  while (isWanted) {
    isWanted = false
    await fetchContent()
  }
  isFetching = false
}

/** A broken stream does not say why, so the page is asked for then too: its answer does. */
export const hear = (news: News): void => {
  const { revision, logs } = content().dataset
  const isCurrent =
    news !== "lost" &&
    String(news.data) === revision &&
    (String(news.logs) === logs || !document.querySelector("[data-log]"))
  if (isCurrent) showConnection(undefined)
  else void refresh()
}
