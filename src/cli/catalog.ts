import type { Topic } from "./kit/command.ts"

/** Every command, under the heading that help gives it. */
export const topics: ReadonlyArray<Topic> = [
  {
    title: "Ondas",
    commands: {
      "coord registrar": async () => (await import("./commands/coord/coordinators.ts")).register,
      "coord list": async () => (await import("./commands/coord/coordinators.ts")).list,
      "onda criar": async () => (await import("./commands/onda/edit.ts")).create,
      "onda ver": async () => (await import("./commands/onda/show.ts")).show,
      "onda list": async () => (await import("./commands/onda/show.ts")).list,
      "onda proxima": async () => (await import("./commands/onda/show.ts")).next,
      "onda encerrar": async () => (await import("./commands/onda/edit.ts")).close,
      "us status": async () => (await import("./commands/us/status.ts")).status,
      "us espera": async () => (await import("./commands/us/wait-reason.ts")).waitReason,
      "mr add": async () => (await import("./commands/mr/link.ts")).add,
      "mr rm": async () => (await import("./commands/mr/link.ts")).remove,
      diario: async () => (await import("./commands/diario/journal.ts")).journal,
      snapshot: async () => (await import("./commands/diario/snapshot.ts")).snapshot,
    },
  },
  {
    title: "Pendências e mensagens",
    commands: {
      "mr precondicao": async () => (await import("./commands/mr/link.ts")).setOrClearPrecondition,
      "pend add": async () => (await import("./commands/pend/validation.ts")).add,
      "pend importar": async () => (await import("./commands/pend/import.ts")).importOne,
      "pend list": async () => (await import("./commands/pend/list.ts")).list,
      "pend ver": async () => (await import("./commands/pend/show.ts")).show,
      "pend responder": async () => (await import("./commands/pend/answer.ts")).answer,
      "pend resolver": async () => (await import("./commands/pend/answer.ts")).resolve,
      "msg enviar": async () => (await import("./commands/msg/messages.ts")).send,
      "msg list": async () => (await import("./commands/msg/messages.ts")).list,
      "msg ver": async () => (await import("./commands/msg/messages.ts")).show,
      "msg responder": async () => (await import("./commands/msg/reply.ts")).reply,
    },
  },
  {
    title: "Declarar e entender",
    commands: {
      aplicar: async () => (await import("./commands/onda/files.ts")).apply,
      exportar: async () => (await import("./commands/onda/files.ts")).exportFile,
      "onda adicionar": async () => (await import("./commands/onda/add.ts")).add,
      "us cancelar": async () => (await import("./commands/us/cancel.ts")).cancelOrUndo,
      explicar: async () => (await import("./commands/atencao/understand.ts")).explain,
      atencao: async () => (await import("./commands/atencao/understand.ts")).attention,
      esperar: async () => (await import("./commands/atencao/wait.ts")).wait,
      guia: async () => (await import("./commands/programa/guide.ts")).guide,
    },
  },
  {
    title: "Specs",
    commands: {
      "spec registrar": async () => (await import("./commands/spec/register.ts")).register,
      "spec conferir": async () => (await import("./commands/spec/check.ts")).check,
      "spec link gerar": async () => (await import("./commands/spec/links.ts")).create,
      "spec link listar": async () => (await import("./commands/spec/links.ts")).list,
      "spec link revogar": async () => (await import("./commands/spec/links.ts")).revoke,
    },
  },
  {
    title: "Fontes e daemon",
    commands: {
      atualizar: async () => (await import("./commands/daemon/refresh.ts")).refreshOnce,
      daemon: async () => (await import("./commands/daemon/run.ts")).daemon,
      "daemon status": async () => (await import("./commands/daemon/control.ts")).daemonStatus,
      "daemon parar": async () => (await import("./commands/daemon/control.ts")).daemonStop,
    },
  },
  {
    title: "Central",
    commands: {
      tui: async () => (await import("./commands/central/tui.ts")).tui,
      web: async () => (await import("./commands/web/open.ts")).web,
      "central abrir": async () => (await import("./commands/central/open.ts")).open,
      focar: async () => (await import("./commands/central/focus.ts")).focus,
    },
  },
  {
    title: "Limpeza",
    commands: {
      "recursos gravar": async () => (await import("./commands/recursos/resources.ts")).save,
      "recursos ver": async () => (await import("./commands/recursos/resources.ts")).show,
      "recursos reabrir": async () => (await import("./commands/recursos/reopen.ts")).reopen,
      "mr aprovar": async () => (await import("./commands/mr/approve.ts")).approve,
      limpar: async () => (await import("./commands/limpeza/clean.ts")).clean,
      restaurar: async () => (await import("./commands/limpeza/restore.ts")).restore,
    },
  },
  {
    title: "Motor",
    commands: {
      iniciar: async () => (await import("./commands/projeto/start.ts")).start,
      motor: async () => (await import("./commands/motor/self-test.ts")).motor,
      "motor run": async () => (await import("./commands/motor/run.ts")).run,
      "motor conferir": async () => (await import("./commands/motor/check.ts")).check,
      "motor ligar": async () => (await import("./commands/motor/control.ts")).turnOn,
      "motor desligar": async () => (await import("./commands/motor/control.ts")).turnOff,
      "motor parar": async () => (await import("./commands/motor/control.ts")).stop,
      "motor status": async () => (await import("./commands/motor/status.ts")).status,
      "motor log": async () => (await import("./commands/motor/log.ts")).log,
      "motor vigia": async () => (await import("./commands/motor/reaper.ts")).watch,
      relatorio: async () => (await import("./commands/motor/report.ts")).report,
      "us refazer": async () => (await import("./commands/us/motor.ts")).redo,
      "us assumir": async () => (await import("./commands/us/motor.ts")).takeOver,
      "us despachar": async () => (await import("./commands/us/dispatch.ts")).dispatchStory,
      "entrega registrar": async () => (await import("./commands/entrega/deliveries.ts")).register,
      "entrega confirmar": async () => (await import("./commands/entrega/deliveries.ts")).confirm,
      "entrega fechar": async () => (await import("./commands/entrega/deliveries.ts")).close,
    },
  },
  {
    title: "Banco",
    commands: {
      "banco copiar": async () => (await import("./commands/banco/backups.ts")).copy,
      "banco listar": async () => (await import("./commands/banco/backups.ts")).list,
      "banco restaurar": async () => (await import("./commands/banco/restore.ts")).restore,
    },
  },
  {
    title: "Instalação",
    commands: {
      "plugin configurar": async () => (await import("./commands/plugin/configure.ts")).configure,
      "plugin desconfigurar": async () => (await import("./commands/plugin/configure.ts")).unconfigure,
      "plugin doctor": async () => (await import("./commands/plugin/doctor.ts")).doctor,
      upgrade: async () => (await import("./commands/plugin/upgrade.ts")).upgradeAll,
    },
  },
  {
    title: "Outros",
    commands: {
      version: async () => (await import("./commands/programa/version.ts")).version,
      completion: async () => (await import("./commands/programa/completion.ts")).completion,
    },
  },
]
