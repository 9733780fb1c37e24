import * as Effect from "effect/Effect"
import { Settings } from "../../system/settings.ts"
import type { MakeController } from "../services.ts"
import { alerts } from "./alerts.ts"
import { answers } from "./answers.ts"

const whenOn =
  (make: MakeController): MakeController =>
  (pace) =>
    Effect.flatMap(Settings, ({ isOn }) => (isOn("ORQ_AVISOS", false) ? make(pace) : Effect.succeed(undefined)))

export const noticesControllers: ReadonlyArray<MakeController> = [whenOn(answers), whenOn(alerts)]
