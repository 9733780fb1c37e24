-- orq:leitor-minimo 5

-- A story has two agents at most: the one that does its `trabalho`, and the one that does its `revisao`.
ALTER TABLE ext_aba ADD COLUMN funcao TEXT NOT NULL DEFAULT 'trabalho';

-- What `us dizer` and `us despachar --instrucoes` told one of them. It holds for as long as the story is in that wave.
CREATE TABLE ext_instrucao (
  id INTEGER PRIMARY KEY,
  onda_id INTEGER NOT NULL,
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  funcao TEXT NOT NULL,
  texto TEXT NOT NULL,
  dada_em TEXT NOT NULL,
  entregue_em TEXT
);
CREATE INDEX ext_instrucao_us ON ext_instrucao (projeto, ref);

-- Coordinators that `coord rm` removed, and whose rows have to stay because closed waves name them.
CREATE TABLE ext_coordenador_removido (nome TEXT PRIMARY KEY);

-- What the phone is to hear of, per channel. `criado_em` is in epoch milliseconds.
CREATE TABLE ext_envio (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  canal TEXT NOT NULL,
  chave TEXT NOT NULL,
  motivo TEXT NOT NULL,
  alvo TEXT,
  caminho TEXT NOT NULL,
  criado_em INTEGER NOT NULL,
  enviado_em TEXT,
  UNIQUE (canal, chave)
);
