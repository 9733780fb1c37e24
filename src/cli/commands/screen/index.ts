import type { Topic } from "../../kit/command.ts"

export const screenTopic: Topic = {
  title: "Central",
  commands: {
    "central abrir": async () => (await import("./central.ts")).open,
    focar: async () => (await import("./focus.ts")).focus,
  },
}
