import { status } from "../commands/us/status.ts"
import { mainOf } from "../kit/frequent.ts"

export const main = mainOf("us status", status)
