import type { Topic } from "../../kit/command.ts"

export const declareTopic: Topic = {
  title: "Declarar e entender",
  commands: {
    "us cancelar": async () => (await import("./cancel.ts")).cancel,
  },
}
