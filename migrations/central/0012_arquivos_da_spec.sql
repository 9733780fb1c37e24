-- orq:leitor-minimo 4
-- orq:escritor-minimo 5

CREATE TABLE spec_versao (
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  sha TEXT NOT NULL,
  lida_em TEXT NOT NULL,
  PRIMARY KEY (projeto, ref, sha)
);

CREATE TABLE spec_arquivo (
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  sha TEXT NOT NULL,
  caminho TEXT NOT NULL,
  papel TEXT NOT NULL CHECK (papel IN ('pasta', 'epico')),
  ordem INTEGER NOT NULL,
  conteudo TEXT NOT NULL,
  tamanho INTEGER NOT NULL,
  grande_demais INTEGER NOT NULL CHECK (grande_demais IN (0, 1)),
  PRIMARY KEY (projeto, ref, sha, caminho)
);

CREATE TABLE spec_leitura (
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  sha TEXT,
  consultado_em TEXT NOT NULL,
  erro_codigo TEXT,
  erro_mensagem TEXT,
  erro_em TEXT,
  PRIMARY KEY (projeto, ref)
);
