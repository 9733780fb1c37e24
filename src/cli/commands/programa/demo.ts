import * as Layer from "effect/Layer"
import { runDemo } from "../../../install/demo.ts"
import { command } from "../../kit/command.ts"
import { toggle } from "../../kit/parameters.ts"

export const demo = command({
  summary: "Mostra uma noite inteira de trabalho, em cerca de um minuto, com agentes de mentira.",
  details: "Roda numa pasta temporária, que apaga ao sair. Não usa conta nenhuma, nem toca nos seus projetos e ondas.",
  example: "orq demo --web",
  runsUntilSignal: true,
  input: { web: toggle("web", "deixa a Central no ar até o Ctrl+C, com pendências, uma spec e o motor, e dá o link") },
  services: Layer.empty,
  run: ({ web }) => runDemo(web ? ["--web"] : []),
})
