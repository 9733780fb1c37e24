import * as Effect from "effect/Effect"

/** It has no well-known shape, so only its value gives it away. */
export const secret = "pitanga-Zq81-jabuticaba-77Kx"

export const secretReference = "op://loja/api/token"

/** `op read`. */
export const readSecret = Effect.succeed({ exitCode: 0, stdout: secret, stderr: "" })
