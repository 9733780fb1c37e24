-- orq:leitor-minimo 5

-- The pane of each tab that `us despachar` opened, so that the next dispatch and the cleanup can close it.
CREATE TABLE ext_aba (
  projeto TEXT NOT NULL,
  ref INTEGER NOT NULL,
  pane_id TEXT NOT NULL,
  terminal_id TEXT NOT NULL,
  PRIMARY KEY (projeto, ref, pane_id)
);
