import type { Variables } from "../system/settings.ts"

export interface HttpReply {
  readonly status: number
  readonly headers: { readonly get: (name: string) => string | null }
  readonly body: string
}

/** People leave the scheme out of a proxy's address. */
const proxyUrl = (address = ""): string => (address === "" || address.includes("://") ? address : `http://${address}`)

/** Goes through `HTTPS_PROXY`, which Node's own `fetch` ignores. Plain HTTP is local, and is never sent to a proxy. */
export const post = async (
  url: string,
  request: { readonly headers: Record<string, string>; readonly body: string; readonly signal: AbortSignal },
  env: Variables,
): Promise<HttpReply> => {
  const { EnvHttpProxyAgent, fetch } = await import("undici")
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: "",
    httpsProxy: proxyUrl(env.https_proxy || env.HTTPS_PROXY),
    noProxy: env.no_proxy || env.NO_PROXY || "",
  })
  try {
    const reply = await fetch(url, { ...request, method: "POST", redirect: "error", dispatcher })
    return { status: reply.status, headers: reply.headers, body: await reply.text() }
  } finally {
    await dispatcher.destroy()
  }
}
