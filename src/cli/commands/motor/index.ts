import type { Topic } from "../../kit/command.ts"

export const motorTopic: Topic = {
  title: "Motor",
  commands: {
    motor: async () => (await import("./self-test.ts")).motor,
    "motor run": async () => (await import("./run.ts")).run,
    "motor ligar": async () => (await import("./control.ts")).turnOn,
    "motor desligar": async () => (await import("./control.ts")).turnOff,
    "motor parar": async () => (await import("./control.ts")).stop,
    "motor status": async () => (await import("./status.ts")).status,
    "motor log": async () => (await import("./log.ts")).log,
    "motor vigia": async () => (await import("./reaper.ts")).watch,
    "us despachar": async () => (await import("./dispatch.ts")).dispatchStory,
    "entrega registrar": async () => (await import("./deliveries.ts")).register,
    "entrega confirmar": async () => (await import("./deliveries.ts")).confirm,
    "entrega fechar": async () => (await import("./deliveries.ts")).close,
  },
}
