import * as Data from "effect/Data"
import * as Either from "effect/Either"

interface Policy {
  readonly exit: 1 | 2 | 3 | 4 | 5
  /** Shown when the place that raises the error knows nothing better. */
  readonly recovery?: string
}

/** Every error that orq reports, with its exit code: 1 unexpected, 2 usage, 3 environment, 4 conflict, 5 not found. */
export const errorTable = {
  inesperado: { exit: 1, recovery: "se o erro se repetir, reporte-o com a saída de `orq version`" },
  estado_indisponivel: { exit: 1, recovery: "confira as permissões do diretório ou aponte outro com ORQ_STATE_DIR" },
  banco_corrompido: {
    exit: 1,
    recovery:
      "o arquivo não foi alterado; veja `orq banco listar` e rode `orq banco restaurar <cópia>`, ou tire-o do caminho para começar do zero",
  },
  disco_cheio: { exit: 1, recovery: "libere espaço e repita o comando; nada foi gravado pela metade" },
  arquivo_inacessivel: { exit: 1, recovery: "confira o caminho e as permissões" },
  saida_falhou: { exit: 1, recovery: "o que o comando gravou continua valendo; confira o destino da saída" },
  sem_home: { exit: 1, recovery: "defina HOME ou ORQ_TRABALHO_DIR" },
  fonte_falhou: { exit: 1, recovery: "`orq plugin doctor` confere as ferramentas" },
  forja_indisponivel: { exit: 1, recovery: "confira o acesso à forja e repita o comando" },
  leitura: { exit: 1, recovery: "confira o caminho e as permissões" },
  limpeza_falhou: { exit: 1, recovery: "resolva a causa e rode `orq limpar` de novo" },
  restauracao_falhou: { exit: 1, recovery: "o resgate continua guardado; resolva a causa e repita o comando" },
  herdr_falhou: { exit: 1, recovery: "confira se o servidor do Herdr está no ar" },
  foco_falhou: { exit: 1, recovery: "confira se o pane ainda existe com `herdr pane list`" },
  demo_falhou: { exit: 1, recovery: "veja a causa acima; ela precisa do git 2.38 ou mais novo no PATH" },
  tui_falhou: { exit: 1, recovery: "rode num terminal, ou use `orq tui --once`" },
  despacho_falhou: { exit: 1, recovery: "resolva a causa e repita o comando; ele continua de onde parou" },
  motor_falhou: { exit: 1, recovery: "`orq pend list --abertas` mostra a causa de cada falha" },

  uso: { exit: 2 },
  ref_ambigua: { exit: 2, recovery: "use a chave completa, projeto/ref" },
  coord_nao_resolvido: {
    exit: 2,
    recovery: "passe --coord <nome>, defina ORQ_COORD ou rode `orq coord registrar <nome>` neste pane",
  },
  pendencia_invalida: { exit: 2, recovery: "corrija o arquivo e importe-o de novo" },
  url_publica_ausente: { exit: 2, recovery: "passe --url-publica ou defina ORQ_WEB_PUBLICO_URL" },
  raiz_invalida: { exit: 2, recovery: "use um caminho absoluto que não seja /" },
  config_indisponivel: { exit: 2, recovery: "defina HOME ou passe --config <arquivo>" },
  projetos_invalido: { exit: 2, recovery: "corrija o projetos.yaml" },
  projeto_nao_configurado: { exit: 2, recovery: "declare o projeto no projetos.yaml" },

  conferencia_falhou: { exit: 3, recovery: "resolva a causa e repita o comando" },
  aborto_sistemico: { exit: 3, recovery: "resolva a causa e rode a mesma lista de novo" },

  transicao_invalida: { exit: 4, recovery: "repita com --forcar se a US precisa mesmo voltar" },
  us_em_outra_onda: { exit: 4, recovery: "encerre a outra onda ou tire a US da lista" },
  us_sem_texto: {
    exit: 4,
    recovery: "dê a ela `titulo` ou `descricao` no arquivo da onda, ou declare o tracker do projeto",
  },
  us_sem_agente: { exit: 4 },
  us_ja_na_onda: { exit: 4 },
  us_iniciada: { exit: 4, recovery: "repita com --forcar para cancelá-la assim mesmo" },
  us_com_dependentes: { exit: 4, recovery: "cancele antes as US que dependem dela" },
  us_cancelada: { exit: 4, recovery: "`orq us cancelar <ref> --desfazer` a traz de volta" },
  us_reivindicada: { exit: 4, recovery: "`orq motor status` mostra quem está com ela" },
  us_nao_liberada: { exit: 4, recovery: "`orq explicar <ref>` diz o que falta" },
  entrega_recusada: { exit: 4 },
  onda_encerrada: { exit: 4 },
  onda_aberta: { exit: 4, recovery: "`orq onda proxima <id>` diz o que falta para encerrar" },
  projeto_duplicado: { exit: 4, recovery: "dê outro nome a este com --projeto" },
  recusado: { exit: 4 },
  onda_duplicada: { exit: 4, recovery: "use outro nome ou encerre a onda que já o tem" },
  pendencia_resolvida: { exit: 4 },
  mensagem_respondida: { exit: 4 },
  spec_ja_registrada: { exit: 4, recovery: "repita com --substituir para trocá-la" },
  pasta_da_spec_ausente: {
    exit: 4,
    recovery: "confira a pasta na MR, ou corrija-a com `orq spec registrar --substituir`",
  },
  link_ja_revogado: { exit: 4 },
  banco_ocupado: { exit: 4, recovery: "outro processo segurou o banco por mais de 15 s; tente de novo" },
  banco_substituido: { exit: 4, recovery: "rode o comando de novo; se o banco se perdeu, veja `orq banco listar`" },
  versao_do_banco: { exit: 4, recovery: "rode `orq upgrade`" },
  banco_somente_leitura: { exit: 4, recovery: "rode `orq upgrade`" },
  daemon_ativo: { exit: 4, recovery: "`orq daemon parar` encerra o que está no ar" },
  daemon_nao_subiu: { exit: 4, recovery: "veja o daemon.log no diretório de estado" },
  daemon_nao_parou: { exit: 4, recovery: "veja o daemon.log no diretório de estado; o orq não usa SIGKILL" },
  daemon_alheio: { exit: 4, recovery: "confira quem segura o daemon.lock; nenhum sinal foi enviado" },
  web_nao_abriu: { exit: 4, recovery: "libere o endereço, ou escolha outro; `orq daemon --web ''` sobe sem a web" },
  motor_nao_subiu: { exit: 4, recovery: "veja `orq motor log`" },
  motor_ativo: { exit: 4, recovery: "`orq motor parar` encerra o que está no ar" },
  motor_nao_parou: { exit: 4, recovery: "veja `orq motor log`" },
  upgrade_incompleto: { exit: 4, recovery: "resolva a causa e rode `orq upgrade` de novo" },
  limpeza_recusada: { exit: 4 },
  limpeza_em_andamento: { exit: 4, recovery: "espere a limpeza terminar e repita o comando" },
  restauracao_recusada: { exit: 4 },
  recursos_invalido: { exit: 4, recovery: "corrija o recursos.json" },
  reabrir_recusado: { exit: 4 },
  mr_nao_conferida: { exit: 4, recovery: "confira o acesso à forja e repita o comando" },
  tecla_ocupada: { exit: 4, recovery: "escolha outra com --tecla ou --tecla-central" },
  config_invalida: { exit: 4, recovery: "corrija o config.toml até `herdr config check` aprová-lo" },
  config_nao_suportada: { exit: 4, recovery: "faça a mudança à mão; o arquivo não foi alterado" },
  config_check_falhou: { exit: 4, recovery: "o arquivo anterior foi restaurado" },
  tempo_esgotado: { exit: 4 },

  nao_encontrado: { exit: 5 },
} as const satisfies Record<string, Policy>

export type ErrorCode = keyof typeof errorTable

/** What ends a command: a stable code for programs, and a cause and a recovery for people. */
export class OrqError extends Data.TaggedError("OrqError")<{
  readonly code: ErrorCode
  readonly message: string
  readonly recovery: string | undefined
  readonly exit: number
}> {}

export const problem = (code: ErrorCode, message: string, recovery?: string): OrqError => {
  const policy: Policy = errorTable[code]
  return new OrqError({ code, message, recovery: recovery ?? policy.recovery, exit: policy.exit })
}

/** The result of reading something that a person typed. */
export type Parsed<A> = Either.Either<A, OrqError>

export const invalid = (message: string, recovery?: string): Parsed<never> =>
  Either.left(problem("uso", message, recovery))

export const messageOf = (thrown: unknown): string => (thrown instanceof Error ? thrown.message : String(thrown))
