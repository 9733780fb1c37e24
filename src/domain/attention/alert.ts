import { withoutUnsafe } from "../text.ts"
import type { AttentionItem } from "./attention.ts"

export const alertText = ({ reason, story, coordinator, message }: AttentionItem): { title: string; body: string } => ({
  title: withoutUnsafe(`orq: ${[story ?? coordinator, reason.replaceAll("_", " ")].filter(Boolean).join(" · ")}`),
  body: withoutUnsafe(message),
})
