CREATE TABLE ext_onda (
  onda_id INTEGER PRIMARY KEY,
  nome TEXT NOT NULL,
  max_paralelo INTEGER,
  esperar_merge INTEGER NOT NULL
);

CREATE TABLE ext_us (
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  titulo TEXT,
  descricao TEXT,
  PRIMARY KEY (projeto, ref)
);

-- When a story entered its status. It holds while atualizado_em matches the story's, since the Go orq writes too.
CREATE TABLE ext_status (
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  desde TEXT NOT NULL,
  atualizado_em TEXT NOT NULL,
  PRIMARY KEY (projeto, ref)
);

CREATE TABLE ext_cancelamento (
  onda_id INTEGER NOT NULL,
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  motivo TEXT,
  cancelada_em TEXT NOT NULL,
  PRIMARY KEY (onda_id, projeto, ref)
);

CREATE TABLE ext_entrega (
  id INTEGER PRIMARY KEY,
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  repo TEXT NOT NULL,
  remoto TEXT NOT NULL,
  branch TEXT NOT NULL,
  base TEXT NOT NULL,
  head TEXT NOT NULL,
  estado TEXT NOT NULL,
  entregue_em TEXT NOT NULL,
  desde TEXT NOT NULL,
  UNIQUE (projeto, ref, repo, branch)
);
