-- What the notices controller has sent. A row is written before its notice goes out, so that none goes out twice.
CREATE TABLE ext_aviso (
  tipo TEXT NOT NULL,
  chave TEXT NOT NULL,
  pane_id TEXT,
  estado TEXT NOT NULL,
  em TEXT NOT NULL,
  PRIMARY KEY (tipo, chave)
);
