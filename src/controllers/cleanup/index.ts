import type { MakeController } from "../services.ts"

export const cleanupControllers: ReadonlyArray<MakeController> = []
