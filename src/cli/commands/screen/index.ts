import type { Topic } from "../../kit/command.ts"

export const screenTopic: Topic = {
  title: "Central",
  commands: {
    tui: async () => (await import("./tui.ts")).tui,
    "central abrir": async () => (await import("./central.ts")).open,
    focar: async () => (await import("./focus.ts")).focus,
  },
}
