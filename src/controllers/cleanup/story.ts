import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { CleanupContext, Trigger } from "../../domain/cleanup/facts.ts"
import {
  awaitedCheckout,
  branchMark,
  gate,
  isGivenUp,
  type StoryInWave,
  stillActive,
  storyDeliveries,
} from "../../domain/cleanup/gate.ts"
import { lookAlikeWarnings } from "../../domain/cleanup/look-alikes.ts"
import { planStory, sharedWith } from "../../domain/cleanup/plan.ts"
import {
  failed,
  type ItemResult,
  keep,
  type PlannedItem,
  preview,
  type Removal,
  unchecked,
} from "../../domain/cleanup/planned-item.ts"
import { type Cleanup, type CleanupCondition, isPending, refused } from "../../domain/cleanup/report.ts"
import { deliveriesOf } from "../../domain/deliveries/delivery.ts"
import { type StoryRef, waveKey } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import {
  forgetDockerSign,
  rememberDockerSign,
  restoredStories,
  setRestored,
  withWaveState,
} from "../../store/cleanup/cleanup.ts"
import { dropMarkers, otherCentralUsing } from "../../store/cleanup/folder-users.ts"
import { cleanupJournal } from "../../store/cleanup/journal.ts"
import { holdStoryLock, readResources, storyPaths } from "../../store/cleanup/resources.ts"
import { Database, read, write } from "../../store/db/database.ts"
import { hasLiveClaim } from "../../store/motor/claims.ts"
import { getStory } from "../../store/waves/stories.ts"
import { contextOf } from "./context.ts"
import { freshDeliveries, storeMerges } from "./deliveries.ts"
import { execute } from "./execute.ts"
import { observeStory } from "./observe.ts"
import { removeFromStory } from "./remove.ts"
import { holdRescue } from "./rescue.ts"
import type { Cleaning } from "./services.ts"

export interface CleanupRequest {
  readonly trigger: Trigger
  /** Clean a story that was given up, whatever was merged or committed. */
  readonly discard?: boolean | undefined
}

const restoredCondition = ({ key }: Pick<Story, "key">): CleanupCondition => ({
  reason: "restaurada",
  message: `${key} foi restaurada, e o daemon não a limpa de novo`,
  recovery: `\`orq limpar ${key}\` ou \`orq recursos reabrir ${key}\``,
})

/** What a plan rests on. If this changes, someone has taken the story up again. */
const premisesOf = (story: Story, content: string | undefined): string => {
  const ids = deliveriesOf(story).map((each) => (each.kind === "MR" ? each.id : branchMark(each)))
  return JSON.stringify([
    content,
    story.cancelled,
    ids.toSorted(),
    story.waveId,
    stillActive({ ...story, waveIsOpen: true })?.message,
  ])
}

const objectionTo = (ref: StoryRef, premises: string): Cleaning<ItemResult | undefined> =>
  Effect.gen(function* () {
    yield* (yield* Database).ensureWritable
    const [story, claimed] = yield* read(Effect.all([getStory(ref), hasLiveClaim(ref)]))
    const content = Either.getOrUndefined(yield* Effect.either(readResources(ref)))?.content
    return claimed || premisesOf(story, content) !== premises
      ? unchecked("a US, as MRs dela ou o recursos.json mudaram durante a limpeza")
      : undefined
  })

/** The gate. Nothing of the story is looked at before it opens. */
const admit = (
  story: StoryInWave,
  { trigger, discard = false }: CleanupRequest,
): Cleaning<CleanupCondition | { readonly context: CleanupContext; readonly premises: string }> =>
  Effect.gen(function* () {
    const { key } = story
    const stored = yield* Effect.either(readResources(story))
    if (Either.isLeft(stored)) {
      const { code, message, recovery = "" } = stored.left
      return { reason: "limpeza_recusada", message: `${code}: ${message}`, recovery } as const
    }
    if (stored.right === undefined) {
      const message = `${key} não tem recursos.json em ${(yield* storyPaths(story)).workFolder}`
      const recovery = `se ela ainda tem o que limpar, grave-o com \`orq recursos gravar ${key}\``
      return { reason: "sem_recursos", message, recovery } as const
    }
    const otherCentral = yield* otherCentralUsing((yield* storyPaths(story)).workFolder)
    if (otherCentral) {
      const [message, recovery] = sharedWith(otherCentral)
      return { reason: "limpeza_recusada", message, recovery } as const
    }
    if (yield* read(hasLiveClaim(story))) {
      const recovery = "espere ou pare quem está com ela; `orq motor status` mostra quem é"
      return { reason: "us_reivindicada", message: `${key} tem uma reivindicação viva do motor`, recovery } as const
    }
    if (discard && !isGivenUp(story)) {
      const recovery = `\`orq us cancelar ${key}\``
      return {
        reason: "nao_cancelada",
        message: `só se descarta uma US cancelada, e ${key} não está`,
        recovery,
      } as const
    }
    const { resources, content } = stored.right
    const byDaemon = trigger === "daemon"
    if (byDaemon && (yield* read(restoredStories)).has(key)) return restoredCondition(story)
    const known = byDaemon
      ? (stillActive(story) ?? awaitedCheckout(story, resources, storyDeliveries(story, resources)))
      : undefined
    if (known) return known

    const deliveries = yield* freshDeliveries(story, resources, trigger)
    const condition = discard ? undefined : gate(story, deliveries)
    const awaited = byDaemon ? awaitedCheckout(story, resources, deliveries) : undefined
    return (
      condition ??
      awaited ?? {
        context: yield* contextOf({ trigger, discard, resources, deliveries }),
        premises: premisesOf(story, content),
      }
    )
  })

/** Everything is set aside before anything goes. If that fails, the plan that comes back removes nothing. */
const rescued = (story: StoryRef, steps: ReadonlyArray<PlannedItem>): Cleaning<ReadonlyArray<PlannedItem>, never> =>
  Effect.gen(function* () {
    const without = (culprit: Removal, cause: string): ReadonlyArray<PlannedItem> =>
      steps.map((step) => {
        if (!("removal" in step.verdict)) return step
        const isCulprit = step.verdict.removal === culprit
        return {
          ...step,
          verdict: isCulprit ? failed(`o resgate falhou: ${cause}`) : keep("sem o resgate, nada é removido"),
        }
      })
    for (const removal of preview(steps).removals) {
      const held = yield* Effect.either(holdRescue(story, removal))
      if (Either.isLeft(held)) return without(removal, held.left.message)
    }
    return steps
  })

const clean = (ref: StoryRef, request: CleanupRequest): Cleaning<Cleanup> =>
  Effect.gen(function* () {
    const { trigger } = request
    const story = yield* read(Effect.flatMap(getStory(ref), withWaveState))
    const journal = cleanupJournal(story.key, story, { onlyChanges: trigger === "daemon" })
    const admission = yield* admit(story, request)
    if ("reason" in admission) {
      // The file is the last thing to go, so whatever a killed run had started on is gone.
      if (admission.reason === "sem_recursos" && trigger !== "dry-run") yield* write(journal.catchUp(() => true))
      // The daemon waiting for its turn is not news.
      const isNews = trigger === "command" || (trigger === "daemon" && admission.reason === "limpeza_recusada")
      if (isNews) yield* write(journal.refusal(admission.message))
      return refused(admission)
    }
    const { context, premises } = admission
    const facts = yield* observeStory(context)
    const steps = planStory(context, facts)
    const warnings = lookAlikeWarnings(context.resources, facts)
    if (trigger === "dry-run") return { items: preview(steps).items, warnings }
    if (trigger === "daemon") yield* Effect.forEach(warnings, (warning) => Effect.logWarning(warning))

    if (trigger === "command") yield* write(setRestored(story, false))
    yield* write(Effect.forEach([story.key, waveKey(story.waveId)], (key) => rememberDockerSign(key, facts.dockerSign)))
    const items = yield* execute(yield* rescued(story, steps), {
      objection: objectionTo(story, premises),
      remove: (removal) => removeFromStory(context, removal),
      journal,
    })
    if (trigger === "command") yield* write(storeMerges(story, context.deliveries))
    if (!items.some(isPending)) {
      yield* write(forgetDockerSign(story.key))
      yield* dropMarkers(facts.tmpFolder.realPath)
    }
    return { items, warnings }
  })

/** The one path by which a story's resources are removed, or only planned for removal. */
export const cleanStory = (ref: StoryRef, request: CleanupRequest): Cleaning<Cleanup> =>
  Effect.gen(function* () {
    yield* storyPaths(ref)
    if (request.trigger === "dry-run") return yield* clean(ref, request)
    yield* (yield* Database).ensureWritable
    const locked = yield* Effect.either(holdStoryLock(ref, 0))
    if (Either.isRight(locked)) return yield* clean(ref, request)
    const { code, message, recovery = "" } = locked.left
    return code === "limpeza_em_andamento" ? refused({ reason: code, message, recovery }) : yield* locked.left
  }).pipe(Effect.scoped)
