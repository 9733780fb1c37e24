-- orq:leitor-minimo 4
-- orq:escritor-minimo 13

ALTER TABLE spec ADD COLUMN versao INTEGER NOT NULL DEFAULT 1;
UPDATE spec SET versao = 1 + (
  SELECT count(*) FROM evento
  WHERE evento.projeto = spec.projeto AND evento.ref = spec.ref AND tipo = 'spec.registrar'
    AND CASE WHEN json_valid(detalhe) THEN json_type(detalhe, '$.substituiu') END = 'true'
);

ALTER TABLE spec_versao ADD COLUMN caminho TEXT;
ALTER TABLE spec_versao ADD COLUMN mr_url TEXT;
UPDATE spec_versao SET (caminho, mr_url) = (
  SELECT spec.caminho, spec.mr_url FROM spec WHERE spec.projeto = spec_versao.projeto AND spec.ref = spec_versao.ref
);

CREATE TABLE spec_link (
  id INTEGER PRIMARY KEY,
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  hash TEXT NOT NULL UNIQUE,
  rotulo TEXT NOT NULL,
  criado_em TEXT NOT NULL,
  expira_em TEXT,
  revogado_em TEXT,
  ultimo_acesso TEXT,
  acessos INTEGER NOT NULL DEFAULT 0,
  FOREIGN KEY (projeto, ref) REFERENCES spec (projeto, ref)
);
CREATE INDEX spec_link_spec ON spec_link (projeto, ref);
