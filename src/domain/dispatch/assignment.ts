import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { invalid, type Parsed } from "../errors.ts"
import type { Role, StatusChange, Story } from "../waves/story.ts"
import { limitLabel, type Wave } from "../waves/wave.ts"

/** A story has an agent for each of these at most. The one that plans is the one that implements. */
export const AgentPurpose = Schema.Literal("trabalho", "revisao")
export type AgentPurpose = typeof AgentPurpose.Type

export const purposeOf = (role: Role | null): AgentPurpose => (role === "revisao" ? "revisao" : "trabalho")

/** Herdr takes 32 characters, starting with a letter. */
export const agentName = ({ ref, project }: Pick<Story, "ref" | "project">, purpose: AgentPurpose): string =>
  `tg-${ref}_${purpose === "revisao" ? "rev_" : ""}${project}`.slice(0, 32)

/** The status and the role in which a dispatched story starts. */
export const startOf = ({ limit }: Pick<Wave, "limit">): Pick<Story, "status"> & { role: Role } =>
  limit === "plano" ? { status: "plan", role: "planejamento" } : { status: "exec", role: "implementacao" }

type Progress = Pick<Story, "status" | "role" | "paneId" | "round">

/** Unless a role is asked for, a dispatch is for the agent that has the story now. */
export const roleFor = (story: Progress, wave: Pick<Wave, "limit">, asked: Role | undefined): Parsed<Role> => {
  const { role: worker } = startOf(wave)
  if (asked === undefined) {
    return Either.right(story.status === "rev" && story.paneId && story.role === "revisao" ? "revisao" : worker)
  }
  return asked === "revisao" || asked === worker
    ? Either.right(asked)
    : invalid(`numa onda ${limitLabel[wave.limit]}, o papel é ${worker} ou revisao`)
}

/** Where asking for a role moves the story. Undefined if it is there already. Coming back from review starts a round. */
export const moveFor = (
  story: Progress,
  wave: Pick<Wave, "limit">,
  asked: Role | undefined,
): Pick<StatusChange, "status" | "round"> | undefined => {
  const round = story.round ?? 1
  if (asked === "revisao") return story.status === "rev" && story.role === asked ? undefined : { status: "rev", round }
  return asked && story.status === "rev" ? { status: startOf(wave).status, round: round + 1 } : undefined
}
