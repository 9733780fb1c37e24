-- One thing set aside before its removal. The row comes before the copy; guardado_em is null until that is whole.
CREATE TABLE ext_resgate (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  conteudo TEXT NOT NULL,
  impressao TEXT NOT NULL,
  iniciado_em TEXT NOT NULL,
  guardado_em TEXT
);
CREATE INDEX ext_resgate_us ON ext_resgate (projeto, ref);

-- The stories that the daemon leaves alone, because a person brought them back.
CREATE TABLE ext_restaurada (
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  PRIMARY KEY (projeto, ref)
);
