#!/bin/sh
# Builds orq, or repairs it, for the Node at hand. Herdr runs this on `plugin install`.
set -eu
cd -P -- "$(dirname -- "$0")" >/dev/null

. ./chosen-node.sh
if [ -z "$orq_node" ] && ! orq_node=$(command -v node); then
  echo "orq: o node não está no PATH; instale o Node 20.19 ou mais novo, ou defina ORQ_NODE" >&2
  exit 1
fi
exec "$orq_node" ../scripts/setup.mjs --reinstall "$@"
