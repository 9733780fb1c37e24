import { type Announcement, heartbeatMillis } from "./protocol.ts"
import { lasting } from "./storage.ts"

const headings: Record<Announcement["tipo"], string> = { pendencia: "Nova pendência", resposta: "Resposta na" }
const maxRemembered = 200

/** Undefined until the first look, whose items are not news. */
let known: ReadonlySet<string> | undefined

const showPermission = (): void => {
  document.documentElement.dataset.notifications = Notification.permission
}

/** Tabs share the list of what was announced. Two that look at the same instant are merged by the tag. */
const announce = ({ id, tipo, chave, titulo, href }: Announcement): void => {
  const announced = lasting.get("announced")?.split("\n") ?? []
  if (announced.includes(id)) return
  lasting.set("announced", [...announced, id].slice(-maxRemembered).join("\n"))
  new Notification(`${headings[tipo]} ${chave}`, { body: titulo, tag: id }).onclick = () => {
    focus()
    location.assign(href)
  }
}

export const lookForAnnouncements = async (): Promise<void> => {
  if (!("Notification" in window) || Notification.permission !== "granted") return
  try {
    const { itens }: { itens: ReadonlyArray<Announcement> } = await (await fetch("/avisos")).json()
    const news = itens.filter(({ id }) => known?.has(id) === false)
    known = new Set(itens.map(({ id }) => id))
    news.forEach(announce)
  } catch {
    // The next look finds the same items.
  }
}

export const askPermission = async (): Promise<void> => {
  await Notification.requestPermission()
  showPermission()
  await lookForAnnouncements()
}

/** A hidden tab gets no events, so this keeps a timer of its own. */
export const startNotifications = (): void => {
  if (!("Notification" in window)) return
  showPermission()
  void lookForAnnouncements()
  setInterval(lookForAnnouncements, heartbeatMillis)
}
