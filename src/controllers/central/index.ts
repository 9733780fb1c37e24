import type { MakeController } from "../services.ts"

export const centralControllers: ReadonlyArray<MakeController> = []
