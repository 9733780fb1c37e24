-- orq:leitor-minimo 4
-- orq:escritor-minimo 5

ALTER TABLE us ADD COLUMN modelo TEXT;
ALTER TABLE us ADD COLUMN esforco TEXT;
