-- orq:leitor-minimo 5

-- A removal that has started. The row goes in the transaction that writes its result to the diary.
CREATE TABLE ext_remocao (
  chave TEXT NOT NULL,
  tipo TEXT NOT NULL,
  alvo TEXT NOT NULL,
  PRIMARY KEY (chave, tipo, alvo)
);

-- What showed that a story or a wave may have used Docker, which the cleanup itself may since have removed.
CREATE TABLE ext_uso_docker (
  chave TEXT PRIMARY KEY,
  sinal TEXT NOT NULL
);
