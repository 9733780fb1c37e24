-- orq:leitor-minimo 4
-- orq:escritor-minimo 5

ALTER TABLE onda ADD COLUMN nome TEXT;
