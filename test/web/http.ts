import { request as send } from "node:http"
import { join } from "node:path"
import type { Orq } from "../support/orq.ts"

export interface Ask {
  method?: string
  headers?: Record<string, string>
  /** Sent as a form, by POST. */
  form?: Record<string, string>
  body?: string
}

export const formType = { "content-type": "application/x-www-form-urlencoded" }

/** A client of one server. Unlike `fetch`, it reaches a socket, sets any header and follows no redirect. */
export function client(where: { socketPath: string } | { port: number }, always: Record<string, string> = {}) {
  const open = (path: string, { method, headers, form }: Ask = {}) =>
    send({
      host: "127.0.0.1",
      ...where,
      path,
      agent: false,
      method: method ?? (form ? "POST" : "GET"),
      headers: { ...always, ...(form && formType), ...headers },
    })
  const ask = (path: string, options: Ask = {}) =>
    new Promise<{ status?: number; headers: Record<string, string>; bytes: Buffer; text: string }>(
      (resolve, reject) => {
        open(path, options)
          .on("error", reject)
          .on("response", async (response) => {
            const bytes = Buffer.concat(await response.toArray())
            resolve({ status: response.statusCode, headers: response.headers as never, bytes, text: String(bytes) })
          })
          .end(options.body ?? (options.form && String(new URLSearchParams(options.form))))
      },
    )
  return Object.assign(ask, { open, status: async (path: string, options?: Ask) => (await ask(path, options)).status })
}

/** The Central on a socket, as the proxy would reach it for `ana`. */
export async function onSocket(orq: Orq, ...flags: string[]) {
  const socketPath = join(orq.home, "run/web.sock")
  const daemon = await orq.daemon(`--web unix:${socketPath}`, ...flags)
  return { daemon, socketPath, web: client({ socketPath }, { "x-orq-user": "ana" }), anonymous: client({ socketPath }) }
}

/** Follows a login link, and gives a client with its cookie. */
export async function logIn(link: string) {
  const { port, pathname, search } = new URL(link)
  const stranger = client({ port: Number(port) })
  const [setCookie = ""] = (await stranger(pathname + search)).headers["set-cookie"] ?? []
  const [cookie = ""] = setCookie.split(";")
  return { stranger, setCookie, cookie, port: Number(port), web: client({ port: Number(port) }, { cookie }) }
}

/** Where the daemon says that a server listens: `Central` or `links públicos`. */
export const addressIn = (log: string, server: string) => new RegExp(`${server} em (\\S+)`).exec(log)?.[1] ?? ""
