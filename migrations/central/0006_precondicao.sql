-- orq:leitor-minimo 4
-- orq:escritor-minimo 5

ALTER TABLE mr ADD COLUMN precondicao TEXT;
