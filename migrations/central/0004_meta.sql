-- orq:leitor-minimo 4
-- orq:escritor-minimo 4

CREATE TABLE banco_meta (
  chave TEXT PRIMARY KEY,
  valor TEXT NOT NULL
);
