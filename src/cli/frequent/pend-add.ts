import { add } from "../commands/pend/questions.ts"
import { mainOf } from "../kit/frequent.ts"

export const main = mainOf("pend add", add)
