-- orq:leitor-minimo 4
-- orq:escritor-minimo 5

ALTER TABLE pendencia ADD COLUMN detalhe TEXT;
ALTER TABLE pendencia ADD COLUMN opcoes TEXT;
ALTER TABLE pendencia ADD COLUMN slug TEXT;
ALTER TABLE pendencia ADD COLUMN arquivo TEXT;
ALTER TABLE pendencia ADD COLUMN arquivo_hash TEXT;
-- The hash of the file's changed content, and null while the file is as it was imported.
ALTER TABLE pendencia ADD COLUMN arquivo_alterado TEXT;
ALTER TABLE pendencia ADD COLUMN autor TEXT;
ALTER TABLE pendencia ADD COLUMN resposta_opcao INTEGER;
ALTER TABLE pendencia ADD COLUMN respondida_em TEXT;
ALTER TABLE pendencia ADD COLUMN respondida_por TEXT;
ALTER TABLE pendencia ADD COLUMN avisada_em TEXT;
ALTER TABLE pendencia ADD COLUMN abertura_avisada_em TEXT;
ALTER TABLE pendencia ADD COLUMN aviso_falhou_em TEXT;
ALTER TABLE pendencia ADD COLUMN resposta_versao INTEGER NOT NULL DEFAULT 0;

CREATE UNIQUE INDEX pendencia_slug ON pendencia (projeto, ref, slug);
