import { type Json, refuse } from "../../protocol.ts"
import { mapOf, type Params, text } from "../params.ts"
import type { Session } from "../session.ts"

export type Methods = Record<string, (session: Session, params: Params) => Json>

export const OK = { type: "ok" }

/** No process runs, so a new shell's environment is checked and then dropped. */
export function checkEnv(params: Params) {
  for (const [name, value] of Object.entries(params.optional("env", mapOf(text)) ?? {})) {
    if (name === "" || name.includes("=") || `${name}${value}`.includes("\0")) refuse("invalid_env")
  }
}
