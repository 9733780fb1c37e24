import type { Topic } from "../../kit/command.ts"

export const wavesTopic: Topic = {
  title: "Ondas",
  commands: {
    "coord registrar": async () => (await import("./coordinators.ts")).register,
    "coord list": async () => (await import("./coordinators.ts")).list,
    "onda criar": async () => (await import("./wave-edits.ts")).create,
    "onda ver": async () => (await import("./waves.ts")).show,
    "onda list": async () => (await import("./waves.ts")).list,
    "onda proxima": async () => (await import("./waves.ts")).next,
    "onda encerrar": async () => (await import("./wave-edits.ts")).close,
    "us status": async () => (await import("./stories.ts")).status,
    "mr add": async () => (await import("./merge-requests.ts")).add,
    "mr rm": async () => (await import("./merge-requests.ts")).remove,
    "pend add": async () => (await import("./questions.ts")).add,
    "pend resolver": async () => (await import("./questions.ts")).resolve,
    "pend list": async () => (await import("./questions.ts")).list,
    diario: async () => (await import("./journal.ts")).journal,
    snapshot: async () => (await import("./snapshot.ts")).snapshot,
  },
}
