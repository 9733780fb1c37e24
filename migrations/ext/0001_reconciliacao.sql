CREATE TABLE ext_condicao (
  controlador TEXT NOT NULL,
  chave TEXT NOT NULL,
  motivo TEXT NOT NULL,
  mensagem TEXT NOT NULL,
  recuperacao TEXT,
  desde TEXT NOT NULL,
  proxima_tentativa TEXT,
  PRIMARY KEY (controlador, chave)
);

-- An empty host stands for a tool that has only one.
CREATE TABLE ext_suspensao (
  ferramenta TEXT NOT NULL,
  host TEXT NOT NULL,
  classe TEXT NOT NULL,
  mensagem TEXT NOT NULL,
  desde TEXT NOT NULL,
  ate TEXT NOT NULL,
  PRIMARY KEY (ferramenta, host)
);

-- The class of a failure in `cache`. It holds while erro_em matches, since the Go orq may overwrite the failure.
CREATE TABLE ext_falha (
  fonte TEXT NOT NULL,
  chave TEXT NOT NULL,
  classe TEXT NOT NULL,
  erro_em TEXT NOT NULL,
  PRIMARY KEY (fonte, chave)
);

-- A token's value, stored before it is published, so that it is still known as ours after a crash.
CREATE TABLE ext_token_intencao (
  alvo TEXT NOT NULL,
  alvo_id TEXT NOT NULL,
  nome TEXT NOT NULL,
  valor TEXT NOT NULL,
  PRIMARY KEY (alvo, alvo_id, nome)
);

-- The latest times among a source's rows in `cache`, which would otherwise take a scan of all history to find.
CREATE TABLE ext_fonte (
  fonte TEXT PRIMARY KEY,
  consultado_em TEXT,
  valor_em TEXT
);
