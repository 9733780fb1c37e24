import { safeJson } from "../domain/text.ts"
import type { JournalEvent } from "../domain/waves/journal.ts"
import { withoutPanes } from "./panes.ts"

const cleanupKeys = "tipo alvo motivo"

/** A key is shown only if it is listed, so that one added later cannot put a pane on the web by mistake. */
const shownKeys = new Map(
  Object.entries({
    "onda.criar": "titulo nome autorizacao_ate ordem us depende_de movidas",
    "onda.adicionar": "us apos depende_de movidas",
    "onda.alterar": "titulo autorizacao_ate ordem max_paralelo esperar_merge",
    "us.status": "status de para papel rodada forcado motivo modelo modelo_antes esforco",
    "us.espera": "motivo limpou motivo_antes motivo_da_limpeza",
    "us.cancelar": "motivo status",
    "us.retomar": "status",
    "us.despachar": "branch",
    "us.reivindicar": "dono retomada_de",
    "us.liberar": "dono passo motivo",
    "us.refazer": "texto",
    "mr.add": "url projeto_path iid iac",
    "mr.rm": "url",
    "mr.estado": "url de para",
    "mr.aprovar": "url sha",
    "mr.precondicao": "url de para",
    "entrega.add": "branch base head",
    "entrega.estado": "branch de para prova",
    "pend.add": "id tipo texto origem slug opcoes sha",
    "pend.responder": "id por opcao titulo_opcao texto",
    "pend.resolver": "id resposta",
    "pend.avisada": "id aviso coordenador",
    "pend.aviso_falhou": "id aviso coordenador motivo",
    "pend.arquivo_alterado": "id slug",
    "pend.arquivo_restaurado": "id slug",
    "msg.enviar": "id por texto",
    "msg.responder": "id por resposta",
    "msg.avisada": "id coordenador",
    "msg.aviso_falhou": "id coordenador motivo",
    "spec.registrar": "caminho mr_url substituiu versao",
    "spec.link.gerar": "id rotulo expira_em",
    "spec.link.revogar": "id rotulo",
    "motor.passo": "passo",
    "motor.turno": "causa papel resultado custo_usd",
    "motor.falha": "tipo motivo tentativa",
    "motor.entrega": "entrega head",
    "vigia.liberar": "motivo",
    "recursos.gravar": "repos panes aprovados",
    "recursos.reabrir": "geracao mrs_encerradas",
    "resgate.restaurar": "itens",
    "limpar.recusada": "motivo",
    "limpar.removido": cleanupKeys,
    "limpar.preservado": cleanupKeys,
    "limpar.falhou": cleanupKeys,
    "limpar.onda": "acao motivo",
  }).map(([type, keys]) => [type, keys.split(" ")]),
)

const maxBytes = 600

/** What the web shows of an event's detail, as compact JSON; empty if nothing. */
export const shownDetail = ({ type, detail }: JournalEvent): string => {
  const entries = Object.entries(detail).filter(
    ([key]) => shownKeys.get(type)?.includes(key) && !(key === "alvo" && detail.tipo === "pane"),
  )
  if (entries.length === 0) return ""
  // Inside the JSON, the `n` of an escaped line break would hide an id that starts the next line.
  const scrubbed = entries.map(([key, value]) => [key, typeof value === "string" ? withoutPanes(value) : value])
  const json = withoutPanes(safeJson(Object.fromEntries(scrubbed)))
  const { read } = new TextEncoder().encodeInto(json, new Uint8Array(maxBytes))
  return read < json.length ? `${json.slice(0, read)}…` : json
}
