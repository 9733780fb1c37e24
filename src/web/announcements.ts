import { questionUrl } from "../domain/questions/question.ts"
import { openWaves, type Snapshot } from "../domain/snapshot.ts"
import { excerpt, withoutUnsafe } from "../domain/text.ts"
import { storyOfKey } from "../domain/waves/refs.ts"
import type { Announcement } from "./client/protocol.ts"

const maxTitleLength = 120

const oneLine = (text: string): string => {
  const line = withoutUnsafe(excerpt(text, maxTitleLength))
  return [...line].length > maxTitleLength ? excerpt(line, maxTitleLength - 1) : line
}

/** What a browser may notify of. It holds no answer, message or reply. */
export const announcementsOf = (snapshot: Snapshot): ReadonlyArray<Announcement> => [
  ...snapshot.openQuestions
    .filter(({ state }) => state === "aberta")
    .map(
      (question): Announcement => ({
        id: `p:${question.key}@${question.openedAt}`,
        tipo: "pendencia",
        chave: question.key,
        titulo: oneLine(question.text),
        projeto: storyOfKey(question.story).project,
        href: questionUrl(undefined, question),
      }),
    ),
  ...openWaves(snapshot).flatMap((wave) =>
    wave.messages
      .filter(({ repliedAt }) => repliedAt !== null)
      .map(
        ({ id }): Announcement => ({
          id: `m:${id}`,
          tipo: "resposta",
          chave: `onda ${wave.id}`,
          titulo: oneLine(wave.title),
          href: `/#msg-${id}`,
        }),
      ),
  ),
]
