import type { Checker } from "./checker.ts"
import { startCommand } from "./programs.ts"
import { isOpen } from "./world/forge.ts"
import { nightStories, type World } from "./world/world.ts"

/** These say that the motor is about to act, which is no reason once it has been idle for hours. */
const promises = ["em_andamento", "liberada", "na_fila_do_motor", "reivindicada"]

/** The reason that the story must be shown with, going by the world; undefined if it waits for nothing. */
function reasonDue(world: World, { model }: Checker, story: string) {
  const { cancelled, status } = model.stories.get(story) ?? {}
  if (cancelled) return /^cancelada$/
  if (model.questionsOf(story).some(([, { open }]) => open)) return /^pendencia/
  const hasOpenPull = model.linksOf(story).some(({ url }) => isOpen(world.forge.at(url) ?? { state: "fechada" }))
  if (status === "done" && !hasOpenPull) return undefined
  return nightStories.includes(story) ? new RegExp(`^(?!${promises.join("|")})`) : /./
}

/** In a world at rest, `orq explicar` says why each story of an open wave waits. */
export async function checkExplanations(world: World, checker: Checker) {
  const { kernel } = world
  for (const story of [...checker.model.stories.keys()].filter(checker.model.isInOpenWave)) {
    const due = reasonDue(world, checker, story)
    if (due === undefined) continue
    const process = startCommand(world, `explicar ${story}`)
    await kernel.run(100)
    const shown: string[] = JSON.parse(process.stdout || "{}").motivos?.map(({ motivo }) => motivo) ?? []
    for (const reason of shown) kernel.count(`waits for ${reason}`)
    if (!shown.some((reason) => due.test(reason)))
      kernel.fail(`a wait has no reason: ${story} should show ${due}, and shows [${shown}]`)
  }
}
