import type { Topic } from "../../kit/command.ts"

export const programTopic: Topic = {
  title: "Outros",
  commands: {
    version: async () => (await import("./version.ts")).version,
    completion: async () => (await import("./completion.ts")).completion,
  },
}
