import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { paneName } from "../../../domain/sources/observation.ts"
import { parseSafe } from "../../../domain/text.ts"
import { localTime } from "../../../domain/time.ts"
import { Coordinator } from "../../../domain/waves/coordinator.ts"
import { Database, read, write } from "../../../store/db/database.ts"
import { type CachedHerdr, paneView, readHerdrCache } from "../../../store/herdr/session-cache.ts"
import { Caller } from "../../../store/waves/caller.ts"
import { listCoordinators, registerCoordinator, removeCoordinator } from "../../../store/waves/coordinators.ts"
import { command } from "../../kit/command.ts"
import { type Doc, listing } from "../../kit/doc.ts"
import { argument, flag } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const view = (coordinators: ReadonlyArray<Coordinator>, herdr?: CachedHerdr): Doc =>
  listing(
    ["coordenador", "pane", "workspace", "projeto", "registrado em"],
    coordinators.map((each) => [
      each.name,
      paneName({ ...each, pane: paneView(herdr, each.paneId) }),
      each.workspaceId,
      each.defaultProject,
      localTime(each.registeredAt),
    ]),
    "nenhum coordenador; comece com `orq coord registrar <nome>`",
  )

export const register = command({
  summary: "Cria ou atualiza um coordenador.",
  details: "Um campo omitido mantém o valor gravado. Cada pane fica com um coordenador só.",
  example: "orq coord registrar loja --projeto loja",
  input: {
    name: argument("nome", Value.label, "nome do coordenador"),
    paneId: flag("pane", Value.id, "pane do coordenador (padrão: $HERDR_PANE_ID)"),
    workspaceId: flag("workspace", Value.id, "workspace que mostra as MRs prontas (padrão: o do pane)"),
    defaultProject: flag("projeto", Value.orNone(Value.project), "projeto das refs sem projeto"),
  },
  services: Database.Default,
  run: (input, { print }) =>
    Effect.gen(function* () {
      const paneId = input.paneId ?? (yield* parseSafe((yield* Caller).paneId ?? ""))
      yield* print(Coordinator, yield* write(registerCoordinator({ ...input, paneId })), (registered) =>
        view([registered]),
      )
    }),
})

export const list = command({
  summary: "Lista os coordenadores.",
  example: "orq coord list",
  input: {},
  services: Database.Default,
  run: (_, { print }) =>
    Effect.flatMap(read(Effect.all([listCoordinators, readHerdrCache])), ([all, herdr]) =>
      print(Schema.Array(Coordinator), all, () => view(all, herdr)),
    ),
})

export const remove = command({
  summary: "Remove um coordenador que não tem onda aberta.",
  details: "As ondas encerradas e o diário dele ficam. `orq coord registrar` o traz de volta.",
  example: "orq coord rm loja",
  input: { name: argument("nome", Value.label, "nome do coordenador") },
  services: Database.Default,
  run: ({ name }, { print }) =>
    Effect.flatMap(write(removeCoordinator(name)), (removed) =>
      print(Coordinator, removed, () => [[name, " removido"]]),
    ),
})
