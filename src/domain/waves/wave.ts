import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { type Parsed, problem } from "../errors.ts"
import { Message } from "../messages/message.ts"
import { key, NullableInt } from "../schema.ts"
import { localTime, NullableTimestamp, Timestamp } from "../time.ts"
import { Story } from "./story.ts"

/** How far a wave's stories may go; `done` means that a story got there. */
export const Limit = Schema.Literal("plano", "mr-pronta", "merge")
export type Limit = typeof Limit.Type

export const limitLabel: Record<Limit, string> = {
  plano: "até o plano",
  "mr-pronta": "até MR pronta",
  merge: "até o merge",
}

export const Order = Schema.Literal("estrita", "livre")
export type Order = typeof Order.Type

export const Wave = Schema.Struct({
  id: Schema.Int,
  coordinator: key("coordenador", Schema.String),
  title: key("titulo", Schema.String),
  limit: key("autorizacao_ate", Limit),
  order: key("ordem", Order),
  createdAt: key("criada_em", Timestamp),
  closedAt: key("encerrada_em", NullableTimestamp),
  stories: key("us", Schema.Array(Story)),
  /** Its identity among the coordinator's open waves; empty if it has none. */
  name: key("nome", Schema.String),
  maxParallel: key("max_paralelo", NullableInt),
  /** A dependency counts only once its deliveries are merged. */
  waitForMerge: key("esperar_merge", Schema.Boolean),
  /** Newest first. */
  messages: key("mensagens", Schema.Array(Message)),
}).annotations({ identifier: "Onda" })
export type Wave = typeof Wave.Type

export type WaveHeader = Omit<Wave, "stories" | "messages">

/** The names that the Go orq can store and read. Ours are free text. */
export const isSharedName = (name: string): boolean => /^[a-z][a-z0-9_-]{0,31}$/.test(name)

export const isOpen = ({ closedAt }: Pick<Wave, "closedAt">): boolean => closedAt === null

export const requireOpen = (wave: Wave): Parsed<Wave> =>
  wave.closedAt === null
    ? Either.right(wave)
    : Either.left(problem("onda_encerrada", `a onda ${wave.id} foi encerrada em ${localTime(wave.closedAt)}`))

/** The stories that count for order, tokens, progress and closing. */
export const activeStories = ({ stories }: Pick<Wave, "stories">): ReadonlyArray<Story> =>
  stories.filter(({ cancelled }) => !cancelled)
