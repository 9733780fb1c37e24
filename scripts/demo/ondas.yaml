versao: 1
coordenador: loja
projeto: loja
ondas:
  - nome: noite
    titulo: Checkout mais rápido
    us:
      - { ref: 1, titulo: Calcular o frete pelo CEP }
      - { ref: 2, titulo: Aceitar cupom de desconto }
      - { ref: 3, titulo: Mostrar o frete no carrinho, depende: [1] }
      - { ref: 4, titulo: Pagar com Pix }
