import { spawn } from "node:child_process"
import { once } from "node:events"
import { join } from "node:path"
import { createInterface } from "node:readline"
import type { Readable } from "node:stream"
import { setTimeout as sleep } from "node:timers/promises"
import { expect, onTestFinished } from "vitest"
import { Dice } from "../simulation/dice.ts"
import { startHerdr } from "../support/herdr/index.ts"
import { type Orq, root, started, withWave } from "../support/orq.ts"

const stories = Array.from({ length: 24 }, (_, index) => index + 1)
const writers = 3

/** Runs the built program over and over, and says on descriptor 3 how each run ended. Every write has its own mark. */
const writer = `
  const { main } = require(${JSON.stringify(join(root, "dist/main.cjs"))})
  const { writeSync } = require("node:fs")
  for (const emitter of [process, process.stdout, process.stderr]) emitter.setMaxListeners(0)
  ;(async () => {
    for (let mark = Number(process.argv[1]); ; mark++) {
      const ref = String(1 + (mark % ${stories.length - 1}))
      const commands = {
        question: ["pend", "add", ref, "m" + mark, "--tipo", "duvida"],
        link: ["mr", "add", ref, "https://gitlab.test/loja/app/-/merge_requests/" + mark],
        status: ["us", "status", ref, mark % 8 < 4 ? "exec" : "rev", "--rodada", String(mark)],
        resource: ["recursos", "gravar", ref, "--pane", "m" + mark],
      }
      const kind = Object.keys(commands)[mark % 4]
      writeSync(3, JSON.stringify({ kind, ref, mark, exit: await main(commands[kind]) }) + "\\n")
    }
  })()`

interface Answer {
  kind: "question" | "link" | "status" | "resource"
  ref: string
  mark: number
  exit: number
}

interface Victim {
  /** Resolves once it is at work. */
  ready: () => Promise<unknown>
  /** Gives the signal that ended it. */
  kill: () => Promise<unknown>
}

function startWriter(orq: Orq, firstMark: number, answers: Answer[]): Victim {
  const child = spawn(process.execPath, ["-e", writer, String(firstMark)], {
    env: orq.env,
    stdio: ["ignore", "ignore", "inherit", "pipe"],
  })
  const lines = createInterface(child.stdio[3] as Readable).on("line", (line) => answers.push(JSON.parse(line)))
  const first = once(lines, "line")
  const closed = once(child, "close")
  const kill = async () => {
    child.kill("SIGKILL")
    return (await closed)[1]
  }
  onTestFinished(async () => void (await kill()))
  return { ready: () => Promise.race([first, closed]), kill }
}

function startDaemon(orq: Orq): Victim {
  const { output, stop } = orq.start("daemon --tick 20ms --intervalo-remoto 100ms")
  return {
    ready: () => expect.poll(() => output.stderr).toContain(" no ar "),
    kill: async () => (await stop("SIGKILL")).signal,
  }
}

const column = (orq: Orq, sql: string) => orq.sql(sql).map((row) => Object.values(row as object)[0])

const expectSoundFile = (orq: Orq) => {
  expect(column(orq, "PRAGMA integrity_check")).toEqual(["ok"])
  expect(orq.sql("PRAGMA foreign_key_check")).toEqual([])
}

async function expectEveryWrite(orq: Orq, answers: Answer[]) {
  const told = (type: string, key: string) =>
    column(orq, `SELECT detalhe ->> '${key}' FROM evento WHERE tipo = '${type}' ORDER BY id`)
  const questions = column(orq, "SELECT texto FROM pendencia ORDER BY id")
  const links = column(orq, "SELECT url FROM mr ORDER BY id")
  const rounds = told("us.status", "rodada")

  // Acknowledged or not, a write and its event are there together, and once.
  expect(told("pend.add", "texto")).toEqual(questions)
  expect(told("mr.add", "url")).toEqual(links)
  expect(new Set(rounds).size).toBe(rounds.length)
  expect(orq.sql("SELECT ref, status, rodada FROM us WHERE rodada IS NOT NULL ORDER BY ref")).toEqual(
    orq.sql(`
      SELECT ref, detalhe ->> 'status' AS status, detalhe ->> 'rodada' AS rodada FROM evento
      WHERE id IN (SELECT max(id) FROM evento WHERE tipo = 'us.status' GROUP BY ref) ORDER BY ref`),
  )

  const resources = answers.filter(({ kind }) => kind === "resource")
  let recorded = ""
  for (const ref of new Set(resources.map(({ ref }) => ref))) {
    recorded += JSON.stringify(await orq.json(`recursos ver ${ref}`))
  }
  expect(told("recursos.gravar", "arquivo").length).toBeGreaterThanOrEqual(resources.length)
  const isThere = ({ kind, mark }: Answer) =>
    ({
      question: () => questions.includes(`m${mark}`),
      link: () => links.includes(`https://gitlab.test/loja/app/-/merge_requests/${mark}`),
      status: () => rounds.includes(mark),
      resource: () => recorded.includes(`"m${mark}"`),
    })[kind]()
  expect(answers.filter((answer) => answer.exit !== 0 || !isThere(answer))).toEqual([])
}

/** SIGKILLs writers and the daemon at random moments, at least `times` times, and then checks what they left. */
export async function killUnderLoad(times: number, seed = 1) {
  const { between, chance } = new Dice(seed)
  const herdr = await started(startHerdr())
  const { paneId } = await herdr.createWorkspace("loja")
  const orq = await withWave(stories.join(), "", { ...herdr.env, HERDR_PANE_ID: paneId })
  const answers: Answer[] = []
  let generation = 0
  const start = (place: number) =>
    place === writers ? startDaemon(orq) : startWriter(orq, ++generation * 100_000 + generation, answers)
  const victims = Array.from({ length: writers + 1 }, (_, place) => start(place))

  const kills = { writers: 0, daemon: 0 }
  const kill = (places: number[]) =>
    Promise.all(
      places.map(async (place) => {
        expect(await victims[place]?.kill()).toBe("SIGKILL")
        kills[place === writers ? "daemon" : "writers"]++
      }),
    )
  const everyone = [...victims.keys()]
  while (kills.writers + kills.daemon < times) {
    // With nobody left to hold the file open, the next process has to recover the WAL.
    const places = chance(0.1) ? everyone : [between(0, writers)]
    // The rest die on their way up.
    if (chance(0.85)) await Promise.all(places.map((place) => victims[place]?.ready()))
    await sleep(between(0, 150))
    await kill(places)
    for (const place of places) victims[place] = start(place)
  }
  await Promise.all(victims.map(({ ready }) => ready()))
  await kill(everyone)

  expectSoundFile(orq)
  await expectEveryWrite(orq, answers)
  // A token that a dying daemon published must still be known as orq's.
  const daemon = await orq.daemon()
  const [open] = column(orq, "SELECT count(*) FROM pendencia")
  await orq.json(`pend add ${stories.at(-1)} fim --tipo duvida`)
  await expect.poll(async () => (await herdr.tokens(paneId)).orq?.split("·")).toContain(`${Number(open) + 1} pend`)
  await daemon.stop()
  return { kills, acknowledged: answers.length }
}
