import type { MakeController } from "../services.ts"

export const motorControllers: ReadonlyArray<MakeController> = []
