import { addWith } from "../commands/pend/add.ts"
import { mainOf } from "../kit/frequent.ts"

export const main = mainOf("pend add", (giveUp) => addWith(() => giveUp))
