export type Json = Record<string, unknown>

export type Response = { id: string; result: Json } | { id: string; error: { code: string; message: string } }

export interface HerdrEvent {
  event: string
  data: Json
}

export type AgentStatus = "working" | "blocked" | "idle" | "done" | "unknown"

/** A refusal by Herdr. The message starts with the code, so that `rejects.toThrow(code)` matches. */
export class HerdrError extends Error {
  readonly code: string
  readonly detail: string

  constructor(code: string, detail = code.replaceAll("_", " ")) {
    super(`${code}: ${detail}`)
    this.code = code
    this.detail = detail
  }
}

export function refuse(code: string, detail?: string): never {
  throw new HerdrError(code, detail)
}

export const failure = (id: string, { code, detail }: HerdrError): Response => ({
  id,
  error: { code, message: detail },
})

export const resultOf = (response: Response): Json =>
  "error" in response ? refuse(response.error.code, response.error.message) : response.result

export const isObject = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value)
