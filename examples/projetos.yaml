# yaml-language-server: $schema=../schemas/projetos.schema.json
versao: 1
projetos:
  # Só git e um script: o texto das US vem do arquivo da onda, e a entrega é uma branch.
  loja:
    repo: ~/src/loja
    base: main
    tracker: nenhum
    entrega: branch
    preparar: [npm, ci]
    verificar: [npm, test]
    agente: { tipo: comando, argv: [./agente.sh], limite: 45m }

  # As issues do time DEV no Linear, entregues como PR.
  dev:
    repo: ~/src/plataforma
    tracker: linear
    entrega: pr
    verificar: [make, test]
    agente:
      tipo: claude
      argv: [--allowedTools, "Bash(make *)", --max-budget-usd, 10]
      limite: 1h30m
    segredos:
      LINEAR_API_KEY: "op://dev/linear/key"
