// What becomes of question files, and who is told of what.
import { existsSync } from "node:fs"
import type { Checker } from "./checker.ts"
import { coordinatorPane } from "./world/herdr.ts"
import type { World } from "./world/world.ts"

/** In a world at rest, each question file is a question, and the person and the coordinator have heard of it. */
export function* untold({ herdr, questionFiles, kernel }: World, { model }: Checker) {
  const { prompts, notifications } = herdr.machine
  for (const { story, path, title } of questionFiles) {
    if (!model.isInOpenWave(story) || !existsSync(`${path}.md`)) continue
    const [key, question] = model.questionsOf(story).find(([, { text }]) => text === title) ?? []
    if (!question) yield `${title} was not imported`
    else if (!existsSync(`${path}.registrada.json`)) yield `${title} has no receipt`
    const owner = model.waves.get(model.stories.get(story)?.wave ?? 0)?.owner
    if (!question?.open || owner !== "ana") continue
    const news = question.answer === null ? "aberta" : "respondida"
    const tells = ({ paneId, text }) => paneId === coordinatorPane && text.includes(news) && text.includes(key)
    if (prompts.some(tells)) kernel.count("question files told")
    else yield `the coordinator was not told that ${key} is ${news}`
  }
  for (const [key, { story, open, answer }] of model.questions) {
    if (!open || answer !== null || !model.isInOpenWave(story) || model.stories.get(story)?.cancelled) continue
    if (!notifications.some(({ title }) => title.includes(story) && title.includes("pendencia")))
      yield `the person was not told of ${key}`
  }
}
