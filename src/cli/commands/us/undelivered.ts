import * as Effect from "effect/Effect"
import type { OrqError } from "../../../domain/errors.ts"
import { daemonLockFile } from "../../../system/daemon-lock.ts"
import { lockHolder } from "../../../system/pid-lock.ts"
import { Settings } from "../../../system/settings.ts"
import { warning } from "../../kit/doc.ts"
import type { Output } from "../../kit/output.ts"

/** For a command that has left an instruction in the queue. */
export const warnIfNobodyDelivers = ({ note }: Output): Effect.Effect<void, OrqError, Settings> =>
  Effect.gen(function* () {
    if (yield* lockHolder(daemonLockFile(yield* (yield* Settings).stateDir))) return
    yield* note([warning("a instrução espera o daemon, que está parado: orq daemon --detach")])
  })
