# yaml-language-server: $schema=../schemas/ondas.schema.json
versao: 1
coordenador: loja # registered if new
projeto: loja # for bare refs
ondas:
  - nome: noite
    titulo: Melhorias da noite
    ate: mr-pronta
    ordem: livre
    max_paralelo: 3
    esperar_merge: true
    us:
      - 215
      - { ref: TG-216, depende: [215] }
      - ref: infra/7
        titulo: Subir o cache
        descricao: |
          Suba um Redis ao lado da API.
          A API deve continuar de pé sem ele.
