import { next } from "../commands/onda/show.ts"
import { mainOf } from "../kit/frequent.ts"

export const main = mainOf("onda proxima", next)
