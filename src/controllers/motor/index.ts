import * as Effect from "effect/Effect"
import type { MakeController } from "../services.ts"
import { deliveryObserver } from "./delivery-observer.ts"
import { reaper } from "./reaper.ts"
import { projectServices } from "./services.ts"

export const motorControllers: ReadonlyArray<MakeController> = [
  deliveryObserver,
  () => Effect.provide(reaper, projectServices),
]
