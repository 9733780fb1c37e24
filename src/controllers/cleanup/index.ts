import type { MakeController } from "../services.ts"
import { rescueExpiry } from "./rescue-expiry.ts"
import { storyCleaner } from "./story-cleaner.ts"
import { waveCloser } from "./wave-closer.ts"

export const cleanupControllers: ReadonlyArray<MakeController> = [storyCleaner, waveCloser, rescueExpiry]
