import * as Arr from "effect/Array"
import { nightReason, type PhoneNotice } from "./notice.ts"

export interface PhoneMessage {
  readonly title: string
  readonly lines: ReadonlyArray<string>
  /** Undefined if the web has no known address. */
  readonly link: string | undefined
}

/** With the title and the link, it stays under the 2,000 characters of the strictest receiver. */
const maxLength = 1_500

/** `pendencia: loja/215#P1, loja/216#P2 e mais 3`. */
const lineOf = (reason: string, notices: ReadonlyArray<PhoneNotice>, room: number): string => {
  const subjects = Arr.dedupe(notices.flatMap(({ subject }) => subject ?? []))
  const lengths = Arr.scan(subjects, reason.length, (length, subject) => length + subject.length + 2)
  const shown = subjects.filter((_, index) => (lengths[index + 1] ?? 0) <= room)
  const more = subjects.length > shown.length ? ` e mais ${subjects.length - shown.length}` : ""
  return subjects.length === 0 ? reason : `${reason}: ${shown.join(reason === nightReason ? "; " : ", ")}${more}`
}

const titleOf = (notices: ReadonlyArray<PhoneNotice>): string => {
  if (notices.some(({ reason }) => reason === nightReason)) return "orq: o motor terminou a noite"
  return notices.length === 1 ? "orq: 1 item precisa de você" : `orq: ${notices.length} itens precisam de você`
}

/** Their one page if they share it. Otherwise the report, which covers a night's items, or else the Central. */
const pathOf = (notices: ReadonlyArray<PhoneNotice>): string => {
  const [path = "/", ...others] = Arr.dedupe(notices.map((notice) => notice.path))
  return others.length === 0 ? path : (notices.find(({ reason }) => reason === nightReason)?.path ?? "/")
}

/** One message for any number of notices, with a line for each reason. */
export const messageFor = (notices: ReadonlyArray<PhoneNotice>, webUrl: string | undefined): PhoneMessage => {
  const groups = Object.entries(Arr.groupBy(notices, ({ reason }) => reason))
  return {
    title: titleOf(notices),
    lines: groups.map(([reason, group]) => lineOf(reason, group, maxLength / groups.length)),
    link: webUrl && `${webUrl.replace(/\/+$/, "")}${pathOf(notices)}`,
  }
}
