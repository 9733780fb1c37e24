import type { MakeController } from "../services.ts"

export const noticesControllers: ReadonlyArray<MakeController> = []
