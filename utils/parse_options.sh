# shellcheck shell=bash
# Source this after setting a script's defaults: `--foo-bar VALUE` then sets $foo_bar.
# `--config FILE` is sourced first, wherever it stands. `--help` prints $help_message.
# Parsing stops at the first positional word, and "$@" is left holding the rest.

_option_error() {
  echo "$0: $1" >&2
  exit 1
}

_option_names=()
_option_values=()
while [ $# -gt 0 ]; do
  case $1 in
    -h | --help)
      echo "${help_message:-$0 has no help text}"
      exit 0
      ;;
    --)
      shift
      break
      ;;
    --*=*)
      _option_name=${1%%=*} _option_value=${1#*=}
      shift
      ;;
    --*)
      [ $# -ge 2 ] || _option_error "$1 needs a value"
      _option_name=$1 _option_value=$2
      shift 2
      ;;
    *) break ;;
  esac
  if [ "$_option_name" = --config ]; then
    [ -r "$_option_value" ] || _option_error "cannot read --config $_option_value"
    # shellcheck disable=SC1090
    . "$_option_value"
    [ -n "${config+defined}" ] || continue
  fi
  _option_names+=("$_option_name")
  _option_values+=("$_option_value")
done

for ((_option_index = 0; _option_index < ${#_option_names[@]}; _option_index++)); do
  _option_name=${_option_names[_option_index]}
  _option_value=${_option_values[_option_index]}
  _option_variable=${_option_name#--}
  _option_variable=${_option_variable//-/_}
  if [[ ! $_option_variable =~ ^[A-Za-z][A-Za-z0-9_]*$ || -z ${!_option_variable+defined} ]]; then
    _option_error "unknown option $_option_name; see --help"
  fi
  if [[ ${!_option_variable} =~ ^(true|false)$ && ! $_option_value =~ ^(true|false)$ ]]; then
    _option_error "$_option_name takes true or false, not '$_option_value'"
  fi
  printf -v "$_option_variable" %s "$_option_value"
done

unset -f _option_error
unset "${!_option_@}"
