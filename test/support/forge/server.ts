import { once } from "node:events"
import { createServer, type IncomingMessage, type RequestListener, type Server, type ServerResponse } from "node:http"
import { text } from "node:stream/consumers"
import type { Routes } from "./clients.ts"
import { type ForgeRequest, gitlabHosts, type Reply, type Tool } from "./model.ts"

export type Answer = (tool: Tool, request: ForgeRequest) => Promise<Reply | "hang" | "disconnect">

const receive = async (host: string, incoming: IncomingMessage): Promise<ForgeRequest> => ({
  host,
  method: incoming.method ?? "GET",
  path: incoming.url ?? "/",
  token: incoming.headers["private-token"]?.toString() ?? incoming.headers.authorization?.replace(/^\S+ /, ""),
  contentType: incoming.headers["content-type"],
  body: await text(incoming),
})

const send = (response: ServerResponse, { status, headers, body }: Reply) => {
  response.writeHead(status, { "content-type": "application/json", ...headers })
  response.end(typeof body === "string" ? body : JSON.stringify(body))
}

const listenOnLoopback = async (server: Server) => {
  await once(server.listen(0, "127.0.0.1"), "listening")
  const address = server.address()
  if (typeof address !== "object" || !address) throw new Error("The forge has no port.")
  return address.port
}

/** gh names the host in a header; glab does not, so each GitLab gets a port of its own. */
export const serve = async (socket: string, answer: Answer) => {
  const servers: Server[] = []
  const refused: string[] = []

  const start = (listener: RequestListener) => {
    const server = createServer(listener)
    servers.push(server)
    return server
  }

  const startFor = (tool: Tool, hostOf: (incoming: IncomingMessage) => string) =>
    start(async (incoming, response) => {
      try {
        const reply = await answer(tool, await receive(hostOf(incoming), incoming))
        if (reply === "disconnect") response.destroy()
        else if (reply !== "hang") send(response, reply)
      } catch (error) {
        send(response, { status: 500, body: { message: `The test forge failed: ${error}` } })
      }
    })

  const github = startFor("gh", ({ headers }) => (headers.host ?? "").replace(/^api\.github\.com$/, "github.com"))
  await once(github.listen(socket), "listening")

  const gitlabPorts: Record<string, number> = {}
  for (const host of gitlabHosts) gitlabPorts[host] = await listenOnLoopback(startFor("glab", () => host))

  const deadEnd = start((incoming, response) => {
    refused.push(incoming.headers.host ?? "")
    response.destroy()
  }).on("connect", (incoming, tunnel) => {
    refused.push(incoming.url ?? "")
    tunnel.on("error", () => tunnel.destroy()).end("HTTP/1.1 403 Forbidden\r\n\r\n")
  })

  const routes: Routes = { socket, gitlabPorts, deadEndPort: await listenOnLoopback(deadEnd) }
  const close = async (server: Server) => {
    server.close()
    server.closeAllConnections()
    await once(server, "close")
  }
  return { routes, refused, stop: () => Promise.all(servers.map(close)) }
}
