#!/bin/sh
# Stands for a coding agent that takes its time, and asks before it works on the second story.
brief=$(cat)
story=${ORQ_US##*/}

if [ "$story" = 2 ] && ! echo "$brief" | grep -q "Resposta:"; then
  cat > "$ORQ_VEREDITO" <<'VERDICT'
{"estado": "bloqueado", "custo_usd": 0.18,
 "motivo": "O cupom de frete grátis zera o frete, e o percentual incide só sobre os itens.\n\nOs dois podem valer no mesmo pedido?",
 "opcoes": [{"titulo": "Só um cupom por pedido", "descricao": "Vale o que der o maior desconto.", "recomendada": true},
            {"titulo": "Somar os dois", "descricao": "Pede uma coluna nova em pedidos."}]}
VERDICT
  exit
fi

# The fourth story keeps the motor at work for twenty minutes.
[ "$story" = 4 ] && passes=200 || passes=1
for pass in $(seq "$passes"); do
  for action in "lendo src/checkout" "editando us-$story.txt" "rodando os testes, passada $pass"; do
    echo "$action"
    sleep 2
  done
done
echo "$ORQ_CAUSA" >> "us-$story.txt"
echo '{"estado": "concluido", "resumo": "Implementei a regra, com testes.", "custo_usd": 0.42}' > "$ORQ_VEREDITO"
