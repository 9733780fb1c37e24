import * as Effect from "effect/Effect"
import { runCommand } from "../../support/taiga/commands.ts"
import { faultErrors, TaigaError } from "../../support/taiga/errors.ts"
import { blankStory, type Story } from "../../support/taiga/model.ts"
import type { Kernel } from "../kernel.ts"
import { Link } from "./link.ts"

const refusal = ({ exitCode, code, message }: TaigaError) => ({
  exitCode,
  stdout: "",
  stderr: JSON.stringify({ error: { code, cause: message } }),
})

/** The `taiga` program, with a ticket for each story. */
export class SimulatedTracker {
  readonly tickets: Story[]
  readonly link: Link

  constructor(kernel: Kernel, stories: readonly string[]) {
    this.link = new Link(kernel, "tracker")
    this.tickets = stories.map((key, index) => {
      const [project = "", ref] = key.split("/")
      return blankStory(9000 + index, project, Number(ref))
    })
  }

  ticketOf = (story: string) => this.tickets.find(({ project, ref }) => `${project}/${ref}` === story)

  run(args: readonly string[], stdin = "") {
    return this.link.call(
      args.slice(0, 2).join(" "),
      () => Effect.succeed(this.#answer(args, stdin)),
      (fault) => Effect.succeed(refusal(fault === "rate-limit" ? faultErrors.throttled : faultErrors.unauthorized)),
    )
  }

  #answer(args: readonly string[], stdin: string) {
    if (/^(update|comment)$/.test(args[1] ?? "")) this.link.carry(args.slice(0, 2).join(" "), `${args} ${stdin}`)
    try {
      return { exitCode: 0, stdout: JSON.stringify(runCommand(this.tickets, [...args], stdin)), stderr: "" }
    } catch (error) {
      if (error instanceof TaigaError) return refusal(error)
      throw error
    }
  }
}
