// A browser allows six connections to one host, so the visible tabs share one stream. A hidden tab holds none.
import { eventsPath, heartbeatMillis, type Revision } from "./protocol.ts"

export type News = Revision | "lost"

const maxRetryMillis = 4000

/** Tells what the stream says until `signal` aborts, connecting again whenever it breaks or falls silent. */
const stream = (signal: AbortSignal, tell: (news: News) => void): Promise<void> =>
  new Promise((resolve) => {
    let source: EventSource | undefined
    let timer = 0
    let failures = 0
    const after = (millis: number, action: () => void): void => {
      clearTimeout(timer)
      timer = setTimeout(action, millis)
    }
    const lose = (): void => {
      source?.close()
      tell("lost")
      after(Math.min(maxRetryMillis, 250 * ++failures), connect)
    }
    const connect = (): void => {
      source = new EventSource(eventsPath)
      source.onerror = lose
      source.onmessage = ({ data }) => {
        failures = 0
        tell(JSON.parse(data))
        after(heartbeatMillis + 10_000, lose)
      }
      after(10_000, lose)
    }
    signal.addEventListener("abort", () => {
      source?.close()
      clearTimeout(timer)
      resolve()
    })
    if (signal.aborted) resolve()
    else connect()
  })

export const follow = (hear: (news: News) => void): void => {
  const tabs = new BroadcastChannel("orq")
  let watching = new AbortController()
  /** Set only in the tab that holds the stream. */
  let latest: News | undefined

  const tell = (news: News): void => {
    latest = news
    tabs.postMessage(news)
    hear(news)
  }
  tabs.onmessage = ({ data }: MessageEvent<News | "ask">) => {
    if (data !== "ask" && !document.hidden) hear(data)
    else if (data === "ask" && latest) tabs.postMessage(latest)
  }

  const stop = (): void => {
    watching.abort()
    latest = undefined
  }
  const restart = (): void => {
    stop()
    if (document.hidden) return
    watching = new AbortController()
    const { signal } = watching
    tabs.postMessage("ask")
    // Locks exist only on https and on localhost.
    if (isSecureContext) navigator.locks.request("orq-events", { signal }, () => stream(signal, tell)).catch(() => {})
    else void stream(signal, tell)
  }
  document.addEventListener("visibilitychange", restart)
  addEventListener("pageshow", restart)
  addEventListener("online", restart)
  addEventListener("pagehide", stop)
  addEventListener("offline", () => hear("lost"))
}
