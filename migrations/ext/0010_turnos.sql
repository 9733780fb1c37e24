-- orq:leitor-minimo 5
-- The latest run and the latest outage, as JSON, so that every screen can show them after the motor has exited.
ALTER TABLE ext_motor ADD COLUMN execucao TEXT;
ALTER TABLE ext_motor ADD COLUMN falha TEXT;

-- What the agent last did, and since when the claim is in its step.
ALTER TABLE ext_reivindicacao ADD COLUMN acao TEXT;
ALTER TABLE ext_reivindicacao ADD COLUMN passo_desde TEXT;

ALTER TABLE ext_tentativa ADD COLUMN exige_resposta INTEGER NOT NULL DEFAULT 0;
UPDATE ext_tentativa SET exige_resposta = 1 WHERE (projeto, ref, pendencia) IN (
  SELECT projeto, ref, numero FROM pendencia WHERE texto LIKE 'O motor falhou (tentativa %): o agente declarou bloqueio:%');

-- What is known of a story's branch, as JSON. It outlives the claim, so that nothing is done or paid for twice.
CREATE TABLE ext_progresso (
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  fatos TEXT NOT NULL,
  PRIMARY KEY (projeto, ref)
);

-- One run of an agent, written before it starts. fim is null while it runs, and after a crash.
CREATE TABLE ext_turno (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  papel TEXT NOT NULL,
  causa TEXT NOT NULL,
  a_pedido INTEGER NOT NULL DEFAULT 0,
  conversa TEXT,
  inicio TEXT NOT NULL,
  fim TEXT,
  resultado TEXT,
  titulo TEXT,
  resumo TEXT,
  custo_usd REAL,
  tokens_entrada INTEGER,
  tokens_saida INTEGER,
  totais TEXT,
  coletado INTEGER NOT NULL DEFAULT 0,
  encerrado INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX ext_turno_por_us ON ext_turno (projeto, ref);
CREATE INDEX ext_turno_por_fim ON ext_turno (fim);

-- A reason for a turn. turno is the turn that was given it, and tratada says whether that turn concluded.
CREATE TABLE ext_causa (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  causa TEXT NOT NULL,
  evidencia TEXT NOT NULL,
  resumo TEXT NOT NULL,
  texto TEXT NOT NULL,
  discussao TEXT,
  turno INTEGER,
  tratada INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX ext_causa_por_us ON ext_causa (projeto, ref);

-- Each stage of ext_trabalho becomes the facts that it stood for.
INSERT INTO ext_progresso (projeto, ref, fatos)
SELECT projeto, ref, json_object(
  'rodada', rodada,
  'branch', 'orq/' || projeto || '-' || ref || iif(rodada > 1, '-r' || rodada, ''),
  'em_dia_com', '',
  'das_ferramentas', json(iif(arvore_preparada IS NULL OR etapa IN ('entrega', 'fim'), NULL,
    json_object('sem', NULL, 'com', arvore_preparada, 'fora_das_arvores', json_array()))),
  'head', head,
  'head_enviado', iif(etapa IN ('entrega', 'fim'), head, NULL),
  'proposta', json(iif(etapa IN ('entrega', 'fim') AND head IS NOT NULL,
    json_object('head', head, 'alvo', NULL, 'rascunho', json('false')), NULL)),
  'head_anunciado', iif(etapa = 'fim', head, NULL))
FROM ext_trabalho;

INSERT INTO ext_turno (projeto, ref, papel, causa, inicio, fim, resultado, coletado, encerrado)
SELECT projeto, ref, 'agente', 'inicial', atualizado_em, atualizado_em, 'concluido', etapa <> 'agente', etapa = 'fim'
FROM ext_trabalho JOIN us USING (projeto, ref) WHERE etapa <> 'inicio';

DROP TABLE ext_trabalho;
