import type { Topic } from "../../kit/command.ts"

export const installTopic: Topic = {
  title: "Instalação",
  commands: {
    "plugin configurar": async () => (await import("./configure.ts")).configure,
    "plugin desconfigurar": async () => (await import("./configure.ts")).unconfigure,
    "plugin doctor": async () => (await import("./doctor.ts")).doctor,
    upgrade: async () => (await import("./upgrade.ts")).upgradeAll,
  },
}
