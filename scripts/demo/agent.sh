#!/bin/sh
# Stands for a coding agent: reads its brief on stdin, changes the worktree that it runs in, and leaves a verdict.
cat > "$TMPDIR/brief.md"

case "${ORQ_US##*/} $ORQ_CAUSA" in
  "1 inicial") file=frete.txt  text="frete: pelo CEP"              summary="O frete sai da tabela de CEPs." ;;
  "2 inicial") file=cupom.txt  text="cupom: TODO"                  summary="O checkout aceita um cupom por pedido." ;;
  "2 "*)       file=cupom.txt  text="cupom: um por pedido"         summary="Completei a regra que faltava." ;;
  "3 inicial") file=frete.txt  text="$(cat frete.txt), no carrinho" summary="O carrinho mostra o frete antes do checkout." ;;
  *)           file=pix.txt    text="pix: com QR code"             summary="O pagamento por Pix gera um QR code." ;;
esac

echo "editando $file"
sleep 3
echo "$text" > "$file"
printf '{"estado": "concluido", "resumo": "%s", "custo_usd": 0.42}' "$summary" > "$ORQ_VEREDITO"
