import { add } from "../commands/mr/link.ts"
import { mainOf } from "../kit/frequent.ts"

export const main = mainOf("mr add", add)
