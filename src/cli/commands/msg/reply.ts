import { isUtf8 } from "node:buffer"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { OrqError, problem } from "../../../domain/errors.ts"
import { Message, maxReplyBytes } from "../../../domain/messages/message.ts"
import { replyToMessage } from "../../../operations/messages.ts"
import { Database } from "../../../store/db/database.ts"
import { readBounded } from "../../../system/bounded-input.ts"
import { decodeText, fileProblem } from "../../../system/files.ts"
import { command } from "../../kit/command.ts"
import { flag, optionalArgument } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { messageId } from "./messages.ts"

/** A file that does not open is the caller's mistake, and exits like one. */
const unreadable = (path: string, thrown: unknown): OrqError => {
  const { code, message, recovery, exit } = fileProblem(path, thrown, "leitura")
  const failedToOpen = Predicate.hasProperty(thrown, "syscall") && thrown.syscall === "open"
  return new OrqError({ code, message, recovery, exit: failedToOpen ? 2 : exit })
}

/** The reply's limit counts after CRLF has become LF, which may halve the file. */
const maxFileBytes = 4 * maxReplyBytes

const readReply = (path: string): Effect.Effect<string, OrqError> =>
  Effect.gen(function* () {
    const bytes = yield* readBounded(path, maxFileBytes, (thrown) => unreadable(path, thrown))
    if (bytes.length > maxFileBytes) return yield* problem("uso", `${path}: o texto passa do limite de 64 KiB`)
    return isUtf8(bytes) ? decodeText(bytes) : yield* problem("uso", `${path} não está em UTF-8`, "salve-o como UTF-8")
  })

const replyFrom = (text: string | undefined, path: string | undefined): Effect.Effect<string, OrqError> => {
  if (path === undefined && text !== undefined) return Effect.succeed(text)
  if (path !== undefined && text === undefined) return readReply(path)
  return problem("uso", "dê o texto ou --arquivo, e só um dos dois")
}

export const reply = command({
  summary: "Responde a uma mensagem, uma vez só.",
  details: "A resposta é Markdown, de até 64 KiB.",
  example: 'orq msg responder 7 "combinado; ela fica em wait"',
  input: {
    id: messageId,
    text: optionalArgument("texto", Value.text, "a resposta"),
    path: flag("arquivo", Value.path, "lê a resposta deste arquivo; - é a entrada padrão"),
  },
  services: Database.Default,
  run: ({ id, text, path }, { print }) =>
    replyFrom(text, path).pipe(
      Effect.flatMap((typed) => replyToMessage(id, typed)),
      Effect.flatMap((message) => print(Message, message, () => [`mensagem #${id} respondida`])),
    ),
})
