import { connect } from "node:net"
import { createInterface } from "node:readline"
import { type Json, resultOf } from "./protocol.ts"

/** One request on its own connection. */
export async function callOverSocket(socketPath: string, method: string, params: Json): Promise<Json> {
  const socket = connect(socketPath)
  socket.write(`${JSON.stringify({ id: "test", method, params })}\n`)
  const reply = await new Promise<string>((resolve, reject) => {
    socket.on("close", () => reject(new Error(`Herdr did not answer ${method}`)))
    createInterface({ input: socket }).once("line", resolve).on("error", reject)
  }).finally(() => socket.destroy())
  return resultOf(JSON.parse(reply))
}
