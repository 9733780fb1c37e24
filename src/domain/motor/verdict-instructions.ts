const options = '"opcoes": [{"id": 1, "titulo": "…", "descricao": "…", "recomendada": true}, {"id": 2, "titulo": "…"}]'

const forAuthor = (file: string): ReadonlyArray<string> => [
  `Por último, grave um destes JSON em ${file} ($ORQ_VEREDITO). Sem ele, o trabalho não conta como concluído.`,
  "",
  '- Se concluiu: {"estado": "concluido", "titulo": "…", "resumo": "…"}. O título, de até 72 caracteres, vai para o commit e ' +
    "a MR, e segue a convenção de commits do repositório. O resumo, em Markdown, diz a quem revisa o que mudou e por " +
    "quê. Escreva os dois na língua da US.",
  '- Se não pode concluir, ou precisa de uma decisão: {"estado": "bloqueado", "motivo": "…"}. O motivo é a pergunta ' +
    `que uma pessoa vai ler mais tarde, sem ver esta conversa. Se há alternativas, acrescente ${options}.`,
]

const forReviewer = (file: string): ReadonlyArray<string> => [
  `Não altere o repositório. Por último, grave um destes JSON em ${file} ($ORQ_VEREDITO). Se não puder gravar ` +
    "arquivos, responda só com o JSON.",
  "",
  '- Se a mudança pode ser entregue: {"estado": "concluido", "resumo": "…"}.',
  '- Se algo precisa mudar antes: {"estado": "bloqueado", "motivo": "…"}, com cada problema, o arquivo e a linha.',
]

/** The last section of every prompt. */
export const verdictInstructions = (file: string, readOnly: boolean): string =>
  ["## Veredito", "", ...(readOnly ? forReviewer(file) : forAuthor(file)), ""].join("\n")
