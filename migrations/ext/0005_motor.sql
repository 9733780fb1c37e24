-- One row: this installation's name in tracker comments, the kill switch, and the mode of the latest run.
CREATE TABLE ext_motor (
  unica INTEGER PRIMARY KEY CHECK (unica = 1),
  id TEXT NOT NULL,
  ligado INTEGER NOT NULL DEFAULT 0,
  modo TEXT
);
INSERT INTO ext_motor (unica, id) VALUES (1, lower(hex(randomblob(6))));

-- Who has a story. processo and grupo are JSON, and say who to look for: the row outlives a crash.
CREATE TABLE ext_reivindicacao (
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  dono TEXT NOT NULL,
  processo TEXT,
  grupo TEXT,
  passo TEXT NOT NULL,
  tracker_antes TEXT,
  desde TEXT NOT NULL,
  sinal_em TEXT NOT NULL,
  avisada_em TEXT,
  PRIMARY KEY (projeto, ref)
);

-- How far the motor got with a story. It outlives the claim, so that finished steps are not paid for twice.
CREATE TABLE ext_trabalho (
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  rodada INTEGER NOT NULL,
  etapa TEXT NOT NULL,
  arvore_preparada TEXT,
  head TEXT,
  PRIMARY KEY (projeto, ref)
);

-- Failed attempts. They count for as long as their question is open.
CREATE TABLE ext_tentativa (
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  falhas INTEGER NOT NULL,
  pendencia INTEGER NOT NULL,
  PRIMARY KEY (projeto, ref)
);
