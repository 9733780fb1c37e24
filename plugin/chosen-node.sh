# Sets orq_node to ORQ_NODE, from the environment or else from orq.env, and to nothing if neither has it.
orq_node=${ORQ_NODE-}

case ${XDG_CONFIG_HOME-} in
  /*) orq_env=$XDG_CONFIG_HOME ;;
  *) orq_env=${HOME-}/.config ;;
esac
orq_env=${HERDR_PLUGIN_CONFIG_DIR:-$orq_env/herdr/plugins/config/orq}/orq.env

# As the program reads the file: a BOM, CRLF, `export`, quotes and a trailing comment are no part of the value.
orq_node_in_file() {
  LC_ALL=C sed -En \
    -e '/^[^!-~]*(export[[:space:]]+)?ORQ_NODE[[:space:]]*=/!d' \
    -e 's/^[^=]*=//' \
    -e '/^[[:space:]]*"([^"]*)"([[:space:]]+(#.*)?)?$/{s//\1/p;d;}' \
    -e "/^[[:space:]]*'([^']*)'([[:space:]]+(#.*)?)?\$/{s//\\1/p;d;}" \
    -e 's/[[:space:]]#.*//; s/^[[:space:]]+//; s/[[:space:]]+$//; p' \
    "$orq_env" | tail -n 1
}

if [ -z "$orq_node" ] && [ -f "$orq_env" ] && [ -r "$orq_env" ]; then
  while read -r orq_line || [ -n "$orq_line" ]; do
    case $orq_line in *ORQ_NODE*)
      orq_node=$(orq_node_in_file)
      break
      ;;
    esac
  done <"$orq_env"
fi

case $orq_node in
  '~/'* | '$HOME/'* | '${HOME}/'*) orq_node=${HOME-}/${orq_node#*/} ;;
esac

if [ -n "$orq_node" ] && { [ "${orq_node#/}" = "$orq_node" ] || [ ! -f "$orq_node" ] || [ ! -x "$orq_node" ]; }; then
  printf 'orq: ORQ_NODE=%s não é o caminho absoluto de um executável; corrija-o no ambiente ou em %s\n' \
    "$orq_node" "$orq_env" >&2
  exit 1
fi
