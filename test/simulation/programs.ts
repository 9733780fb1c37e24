import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { topics } from "../../src/cli/catalog.ts"
import { understand } from "../../src/cli/kit/dispatch.ts"
import { runDaemon } from "../../src/controllers/daemon.ts"
import { controllerServices } from "../../src/controllers/services.ts"
import { storyOfKey } from "../../src/domain/waves/refs.ts"
import { answerQuestion } from "../../src/operations/answer-question.ts"
import { Database } from "../../src/store/db/database.ts"
import { inWorld } from "./layers.ts"
import type { World } from "./world/world.ts"

/** A module that is imported in the middle of a history would arrive at a moment that no seed decides. */
const preloaded = await Promise.all(
  topics.map(async (topic) => {
    const loading = Object.entries(topic.commands).map(async ([name, load]) => {
      const command = await load()
      return [name, async () => command]
    })
    return { ...topic, commands: Object.fromEntries(await Promise.all(loading)) }
  }),
)

await Promise.all([import("picomatch"), import("../../src/adapters/secretlint.ts")])

const program = { topics: preloaded, migrationWarnings: () => Effect.succeed([]) }

/** `orq <line>`, from the parsing of its words on. */
export const startCommand = (world: World, line: string) =>
  world.kernel.spawn(`orq ${line}`, (process) =>
    understand(program, [...line.split(" "), "--output", "json"]).pipe(
      Effect.flatMap(({ run }) => run),
      inWorld(world, process),
    ),
  )

/** What the web does with a person's answer to `loja/1#P2`. */
export function startAnswer(world: World, key: string, text: string) {
  const [story = "", number] = key.split("#P")
  const answering = answerQuestion({ story: storyOfKey(story), number: Number(number) }, { text, by: "pessoa" })
  world.kernel.spawn("web", (process) => answering.pipe(Effect.provide(Database.Default), inWorld(world, process)))
}

/** Slower than the default: idle passes cost most of a history's time, and would hide a wake-up that was lost. */
const pace = { tick: Duration.seconds(30), remote: Duration.seconds(45) }

export const startDaemon = (world: World) =>
  world.kernel.spawn("daemon", (process) =>
    runDaemon(pace, Effect.void).pipe(Effect.provide(controllerServices), inWorld(world, process)),
  )
