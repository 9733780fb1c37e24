import type { AttentionItem } from "../attention/attention.ts"

export const motorPath = "/motor"
export const reportPath = "/relatorio"
export const loginPath = "/entrar"

/** `key` is a story's full key, `loja/215`. */
export const storyPath = (key: string): string => `/p/${key}`

export const specPath = (key: string): string => `${storyPath(key)}/spec`

export const diaryPath = (waveId: number): string => `/onda/${waveId}`

/** The wave, unfolded in the Central. */
export const wavePath = (waveId: number): string => `/#onda-${waveId}`

/** The page where a person acts on the item. */
export const attentionPath = ({ reason, subject, story, waveId }: AttentionItem): string => {
  if (reason === "pendencia") return storyPath(subject.replace("#P", "/"))
  if (story !== null) return storyPath(story)
  if (waveId !== null) return wavePath(waveId)
  return subject === "motor" ? motorPath : "/"
}
