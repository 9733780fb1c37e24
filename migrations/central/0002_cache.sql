CREATE TABLE cache (
  fonte TEXT NOT NULL CHECK (fonte IN ('herdr', 'mr', 'taiga')),
  chave TEXT NOT NULL,
  valor TEXT,
  valor_em TEXT,
  consultado_em TEXT NOT NULL,
  erro_codigo TEXT,
  erro_mensagem TEXT,
  erro_em TEXT,
  PRIMARY KEY (fonte, chave)
);

CREATE TABLE suspensao (
  ferramenta TEXT PRIMARY KEY,
  codigo TEXT NOT NULL,
  mensagem TEXT NOT NULL,
  desde TEXT NOT NULL
);

CREATE TABLE token_publicado (
  alvo TEXT NOT NULL CHECK (alvo IN ('pane', 'workspace')),
  alvo_id TEXT NOT NULL,
  nome TEXT NOT NULL,
  valor TEXT NOT NULL,
  publicado_em TEXT NOT NULL,
  PRIMARY KEY (alvo, alvo_id, nome)
);
