import { appendFileSync, existsSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import skill from "../../skills/orq/SKILL.md?raw"
import { type OrqError, problem } from "../domain/errors.ts"
import { ensureDirectory, onFile, readBytesIfExists, readTextIfExists, writeAtomically } from "../system/files.ts"
import { resolveLinks } from "../system/links.ts"
import { type HostSettings, Settings } from "../system/settings.ts"
import { backUp } from "./back-up.ts"

export const toastsOff = "os toasts do Herdr estão desligados, e o orq não tem como avisar você na tela"
export const turnToastsOn = (config: string): string => `ponha delivery = "herdr" em [ui.toast], em ${config}`

export const skillOffer = "`orq plugin configurar --skill` ensina o Claude Code e o Codex a coordenar com o orq"
export const centralOffer = "`orq plugin configurar --central-automatica` faz o daemon manter a Central em dia"

/** For each agent that has a home on this machine, or for Claude Code if none has. */
const skillFiles = ({ env, home = "" }: HostSettings): ReadonlyArray<string> => {
  const claude = env.CLAUDE_CONFIG_DIR || join(home, ".claude")
  const present = [claude, env.CODEX_HOME || join(home, ".codex")].filter((folder) => existsSync(folder))
  return (present.length > 0 ? present : [claude]).map((folder) => join(folder, "skills/orq/SKILL.md"))
}

export interface SkillCopy {
  readonly file: string
  readonly state: "missing" | "different" | "current"
}

export const skillCopies: Effect.Effect<ReadonlyArray<SkillCopy>, never, Settings> = Effect.flatMap(
  Settings,
  (settings) =>
    Effect.forEach(skillFiles(settings), (file) =>
      Effect.match(readTextIfExists(file), {
        onFailure: (): SkillCopy => ({ file, state: "missing" }),
        onSuccess: (text): SkillCopy => ({ file, state: text === skill ? "current" : text ? "different" : "missing" }),
      }),
    ),
)

/** Gives what it changed. A copy that differs may have been edited, so it is kept beside the new one. */
export const installSkill: Effect.Effect<ReadonlyArray<string>, OrqError, Settings> = Effect.gen(function* () {
  if (!(yield* Settings).home) return yield* problem("sem_home", "sem HOME, não há onde pôr a skill", "defina HOME")
  const outdated = (yield* skillCopies).filter(({ state }) => state !== "current")
  return yield* Effect.forEach(outdated, ({ file }) =>
    Effect.gen(function* () {
      const before = yield* readBytesIfExists(file)
      yield* ensureDirectory(dirname(file))
      const backup = before?.length ? yield* backUp(file, before, 0o600) : undefined
      yield* writeAtomically(resolveLinks(file), skill)
      return `skill: ${file}${backup ? ` (a anterior ficou em ${basename(backup)})` : ""}`
    }),
  )
})

export const isCentralAutomatic = ({ isOn }: HostSettings): boolean => isOn("ORQ_CENTRAL_AUTOMATICA", false)

/** Gives what it changed. The last line of a name wins, so the rest of the file stays as it is. */
export const makeCentralAutomatic: Effect.Effect<ReadonlyArray<string>, OrqError, Settings> = Effect.gen(function* () {
  const settings = yield* Settings
  const { envFile, origin } = settings
  if (envFile === undefined) return yield* problem("config_indisponivel", "sem HOME, não há orq.env", "defina HOME")
  if (isCentralAutomatic(settings) && origin("ORQ_CENTRAL_AUTOMATICA") === "orq.env") return []
  const setting = "ORQ_CENTRAL_AUTOMATICA=1"
  const isMidLine = /[^\n]$/.test((yield* readTextIfExists(envFile)) ?? "")
  yield* ensureDirectory(dirname(envFile))
  yield* onFile(envFile, () => appendFileSync(envFile, `${isMidLine ? "\n" : ""}${setting}\n`, { mode: 0o600 }))
  return [`${envFile}: + ${setting}`]
})
