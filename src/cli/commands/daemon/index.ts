import type { Topic } from "../../kit/command.ts"

export const daemonTopic: Topic = {
  title: "Fontes e daemon",
  commands: {
    atualizar: async () => (await import("./refresh.ts")).refreshOnce,
    daemon: async () => (await import("./run.ts")).daemon,
    "daemon status": async () => (await import("./control.ts")).daemonStatus,
    "daemon parar": async () => (await import("./control.ts")).daemonStop,
  },
}
