import type { Topic } from "../../kit/command.ts"

export const declareTopic: Topic = {
  title: "Declarar e entender",
  commands: {
    aplicar: async () => (await import("./files.ts")).apply,
    exportar: async () => (await import("./files.ts")).exportFile,
    "onda adicionar": async () => (await import("./add.ts")).add,
    "us cancelar": async () => (await import("./cancel.ts")).cancel,
    "pend ver": async () => (await import("./question.ts")).show,
    explicar: async () => (await import("./understand.ts")).explain,
    atencao: async () => (await import("./understand.ts")).attention,
    esperar: async () => (await import("./wait.ts")).wait,
    guia: async () => (await import("./guide.ts")).guide,
  },
}
