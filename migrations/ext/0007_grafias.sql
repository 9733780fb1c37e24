-- orq:leitor-minimo 5

-- Release 1.0.0 linked an MR once for each spelling of its URL. The link that says most stays, or else the first.
DELETE FROM mr WHERE id IN (
  WITH address AS (
    SELECT *, replace(lower(substr(url, instr(url, '://') + 3)), iif(url LIKE 'https:%', ':443/', ':80/'), '/') AS rest
    FROM mr
  )
  SELECT id FROM (
    SELECT id, row_number() OVER (
      PARTITION BY projeto, ref, iif(rest LIKE 'www.github.com/%' OR rest LIKE 'www.gitlab.com/%', substr(rest, 5), rest)
      ORDER BY precondicao IS NULL, estado IS NULL, id
    ) AS place
    FROM address
  )
  WHERE place > 1
);
