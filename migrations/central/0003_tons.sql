CREATE TABLE projeto_tom (
  projeto TEXT PRIMARY KEY,
  indice INTEGER NOT NULL UNIQUE CHECK (indice >= 0)
);

-- Projects that already exist are numbered by their earliest trace in the present state.
INSERT INTO projeto_tom (projeto, indice)
SELECT projeto, row_number() OVER (ORDER BY min(visto_em), projeto) - 1
FROM (
  SELECT projeto_padrao AS projeto, registrado_em AS visto_em FROM coordenador WHERE projeto_padrao IS NOT NULL
  UNION ALL
  SELECT us.projeto, onda.criada_em FROM us JOIN onda ON onda.id = us.onda_id
)
GROUP BY projeto;
