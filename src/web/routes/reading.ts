import * as Effect from "effect/Effect"
import { openStories, openWaves } from "../../domain/snapshot.ts"
import { storyOfKey } from "../../domain/waves/refs.ts"
import { motorPath, reportPath } from "../../domain/web/paths.ts"
import type { Refused } from "../form.ts"
import { withQuery } from "../html.ts"
import { centralPage } from "../pages/central.ts"
import { diaryPage } from "../pages/diary.ts"
import { motorPage } from "../pages/motor.ts"
import { questionPage } from "../pages/question.ts"
import { historyPage, questionsPage } from "../pages/questions.ts"
import { reportPage } from "../pages/report.ts"
import { specPage } from "../pages/spec.ts"
import { storyPage } from "../pages/story.ts"
import { questionBody } from "../parts/question.ts"
import { filterNames, readFilter } from "../question-filter.ts"
import { markup, notFound, type Reply, redirect } from "../responses.ts"
import { type Handling, numberIn, pageNumberIn, type Route, storyIn, type Visit } from "./route.ts"

const storyLogBytes = 32 * 1024
const motorLogBytes = 2 * 1024

const sameQuery = (path: string, { request }: Visit): string => path + (/\?.+/s.exec(request.url)?.[0] ?? "")

const showCentral = ({ show }: Visit, project?: string): Handling<Reply> => show((view) => centralPage(view, project))

const showProject = (visit: Visit): Handling<Reply> =>
  Effect.flatMap(visit.backend.snapshot, (snapshot) =>
    openStories(snapshot).some(({ project }) => project === visit.params.slug)
      ? showCentral(visit, visit.params.slug)
      : Effect.fail(notFound),
  )

export const showQuestion = (visit: Visit, refused?: Refused, status?: number): Handling<Reply> =>
  Effect.gen(function* () {
    const { backend, params, query } = visit
    const whole = yield* backend.question(yield* storyIn(visit), yield* numberIn(params.n))
    const { validationSha } = whole.question
    const spec = validationSha ? yield* backend.spec(whole.story, validationSha) : undefined
    const details = { ...whole, spec, tab: query.get("aba"), recorded: query.has("registrada"), refused }
    return yield* visit.show((view) => questionPage(view, details), status)
  })

export const showStory = (visit: Visit, refused?: Refused, status?: number): Handling<Reply> =>
  Effect.gen(function* () {
    const ref = yield* storyIn(visit)
    const found = yield* visit.backend.story(ref)
    const log = yield* visit.backend.logTail(ref, storyLogBytes)
    const details = { ...found, log, requested: visit.query.has("pedida"), refused }
    return yield* visit.show((view) => storyPage(view, details), status)
  })

export const showDiary = (visit: Visit, refused?: Refused, status?: number): Handling<Reply> =>
  Effect.gen(function* () {
    const wave = yield* visit.backend.wave(yield* numberIn(visit.params.id))
    const events = yield* visit.backend.diary(wave.id, pageNumberIn(visit), 25)
    return yield* visit.show((view) => diaryPage(view, { wave, events, refused }), status)
  })

export const readingRoutes: ReadonlyArray<Route> = [
  {
    pattern: "/",
    handle: (visit) =>
      filterNames.some((name) => visit.query.has(name))
        ? Effect.succeed(redirect(sameQuery("/pendencias", visit), 308))
        : showCentral(visit),
  },
  { pattern: "/central", handle: (visit) => Effect.succeed(redirect(sameQuery("/", visit), 308)) },
  { pattern: "/projeto/:slug", handle: showProject },
  {
    pattern: "/vivo",
    fragment: true,
    refreshed: "onData",
    handle: (visit) => showCentral(visit, visit.query.get("projeto") ?? undefined),
  },
  {
    pattern: "/pendencias",
    refreshed: "onData",
    handle: ({ backend, query, show }) =>
      Effect.flatMap(backend.snapshot, (snapshot) => {
        const filter = readFilter(openWaves(snapshot), query)
        const isPossible = filterNames.every((name) => (query.get(name) || undefined) === filter.chosen[name])
        return isPossible
          ? show((view) => questionsPage(view, filter))
          : Effect.succeed(redirect(withQuery("/pendencias", filter.chosen)))
      }),
  },
  {
    pattern: "/historico",
    refreshed: "onData",
    handle: (visit) =>
      Effect.flatMap(visit.backend.resolvedQuestions(pageNumberIn(visit), 20), (questions) =>
        visit.show((view) => historyPage(view, questions)),
      ),
  },
  { pattern: "/p/:projeto/:ref", refreshed: "onDataOrLogs", handle: (visit) => showStory(visit) },
  { pattern: "/p/:projeto/:ref/:n", refreshed: "onData", handle: (visit) => showQuestion(visit) },
  {
    pattern: "/p/:projeto/:ref/:n/corpo",
    handle: (visit) =>
      Effect.gen(function* () {
        const { detail } = yield* visit.backend.question(yield* storyIn(visit), yield* numberIn(visit.params.n))
        return yield* markup(questionBody(detail))
      }),
  },
  {
    pattern: "/p/:projeto/:ref/spec",
    refreshed: "onData",
    handle: (visit) =>
      Effect.gen(function* () {
        const { story } = yield* visit.backend.story(yield* storyIn(visit))
        const { spec } = story
        if (spec === null) return yield* Effect.fail(notFound)
        const content = yield* visit.backend.spec(story)
        return yield* visit.show((view) => specPage(view, { story, spec, content, tab: visit.query.get("aba") }))
      }),
  },
  { pattern: "/onda/:id", refreshed: "onData", handle: (visit) => showDiary(visit) },
  {
    pattern: motorPath,
    refreshed: "onDataOrLogs",
    handle: ({ backend, show }) =>
      Effect.gen(function* () {
        const running = (yield* backend.snapshot).motor.stories.filter(({ step }) => step !== null)
        const logs = new Map<string, string>()
        for (const { story } of running) logs.set(story, yield* backend.logTail(storyOfKey(story), motorLogBytes))
        return yield* show((view) => motorPage(view, logs))
      }),
  },
  {
    pattern: reportPath,
    refreshed: "onData",
    handle: (visit) =>
      Effect.gen(function* () {
        const { backend, query, show } = visit
        const report = yield* backend.report(query.has("onda") ? yield* numberIn(query.get("onda")) : undefined)
        return yield* show((view) => reportPage(view, report, sameQuery(reportPath, visit)))
      }),
  },
]
