-- orq:leitor-minimo 5

-- The repository issues that orq closes after their merge. fechada_por names the deliveries for which it has.
CREATE TABLE ext_issue (
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  fechada_por TEXT,
  PRIMARY KEY (projeto, ref)
);
