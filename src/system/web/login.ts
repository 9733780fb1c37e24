import { createHmac, randomBytes, timingSafeEqual } from "node:crypto"
import { join } from "node:path"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import type { OrqError } from "../../domain/errors.ts"
import { type TokenKind, tokenLifetimes } from "../../domain/web/tokens.ts"
import { ensureDirectory, readBytesIfExists, writeAtomically } from "../files.ts"
import { webFolder } from "./files.ts"

const keyBytes = 32

const keyFile = (stateDir: string): string => join(webFolder(stateDir), "login.key")

/** Read on every use, so that a new key takes effect at once in every process. */
const readKey = (stateDir: string): Effect.Effect<Buffer | undefined, OrqError> =>
  Effect.map(readBytesIfExists(keyFile(stateDir)), (key) => (key?.length === keyBytes ? key : undefined))

/** No token that was signed before is valid afterwards. */
export const replaceKey = (stateDir: string): Effect.Effect<Buffer, OrqError> =>
  Effect.sync(() => randomBytes(keyBytes)).pipe(
    Effect.tap(ensureDirectory(webFolder(stateDir))),
    Effect.tap((key) => writeAtomically(keyFile(stateDir), key)),
  )

const signed = (key: Buffer, kind: TokenKind, expiry: string): string =>
  `${expiry}.${createHmac("sha256", key).update(`${kind} ${expiry}`).digest("base64url")}`

/** Its expiry and a signature, so the daemon needs no record of it. */
export const issueToken = (stateDir: string, kind: TokenKind): Effect.Effect<string, OrqError> =>
  Effect.gen(function* () {
    const key = (yield* readKey(stateDir)) ?? (yield* replaceKey(stateDir))
    const expiry = (yield* Clock.currentTimeMillis) + Duration.toMillis(tokenLifetimes[kind])
    return signed(key, kind, expiry.toString(36))
  })

export const isValidToken = (stateDir: string, kind: TokenKind, token: string): Effect.Effect<boolean, OrqError> =>
  Effect.gen(function* () {
    const [expiry = ""] = token.split(".")
    const key = yield* readKey(stateDir)
    if (key === undefined || !(Number.parseInt(expiry, 36) > (yield* Clock.currentTimeMillis))) return false
    const [given, expected] = [Buffer.from(token), Buffer.from(signed(key, kind, expiry))]
    return given.length === expected.length && timingSafeEqual(given, expected)
  })
