import { motorLabel } from "../sources/tracker.ts"
import { folded } from "../text.ts"
import type { DeclaredProject } from "./projects.ts"

/** A project's name from its folder's: `Meu App.js` gives `meu-app-js`. */
export const slugFrom = (folder: string): string =>
  folded(folder)
    .replace(/[^a-z0-9_]+/g, "-")
    .replace(/^[-_]+|-+$/g, "") || "projeto"

export interface NextStep {
  readonly advice: string
  /** For a POSIX shell. It can be run as it is. */
  readonly command: string
}

/** How to get a project's first delivery. `ref` is a number that none of its stories or branches has. */
export const nextStepFor = ({ slug, tracker }: DeclaredProject, ref: number): NextStep => {
  if (tracker !== "nenhum") {
    const advice = `Ponha o rótulo ${motorLabel} numa issue, ou peça uma com \`orq motor run --issues ${slug}/<número>\`.`
    return { advice, command: "orq motor ligar && orq motor run" }
  }
  const story = `${slug}/${ref}`
  const command = `orq aplicar -f - <<'FIM' && orq motor run --issues ${story}
versao: 1
coordenador: "${slug}"
ondas:
  - nome: ${slug}-${ref}
    us:
      - ref: ${story}
        titulo: Explicar no README como rodar os testes
        descricao: Acrescente ao README, ou melhore nele, uma seção curta sobre como instalar e testar o projeto.
FIM`
  return { advice: "Entregue a primeira US. Troque o título e a descrição pelos seus, se quiser.", command }
}
