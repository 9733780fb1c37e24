-- orq:leitor-minimo 5

-- For a prompt that is still `incerto`: how many times it was typed, and its pane just before the last time (how often
-- the line was on the screen, and Herdr's count of the agent's changes of status).
ALTER TABLE ext_aviso ADD COLUMN tentativas INTEGER NOT NULL DEFAULT 1;
ALTER TABLE ext_aviso ADD COLUMN vezes_na_tela INTEGER NOT NULL DEFAULT 0;
ALTER TABLE ext_aviso ADD COLUMN versao_do_status INTEGER;

-- Release 1.0.0 reads only `resposta` and `atencao` in `tipo`. So every prompt is a `resposta` there, and this is its kind.
ALTER TABLE ext_aviso ADD COLUMN especie TEXT;
