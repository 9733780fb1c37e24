import type { Topic } from "../../kit/command.ts"

export const cleanupTopic: Topic = {
  title: "Limpeza",
  commands: {
    "recursos gravar": async () => (await import("./resources.ts")).save,
    "recursos ver": async () => (await import("./resources.ts")).show,
    "recursos reabrir": async () => (await import("./after-merge.ts")).reopen,
    "mr aprovar": async () => (await import("./after-merge.ts")).approve,
    limpar: async () => (await import("./clean.ts")).clean,
    restaurar: async () => (await import("./restore.ts")).restore,
  },
}
