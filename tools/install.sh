#!/usr/bin/env bash
# Makes tools/venv and installs seld in it. Does nothing when that is up to date.
# Usage: [PYTHON=python3.12] tools/install.sh [test]    "test" adds the linters and test tools
set -euo pipefail

root=$(cd -P "$(dirname "$0")/.." && pwd)
venv=$root/tools/venv
extra=${1:-}
installed=$venv/installed${extra:+-$extra}
wanted="$root $(cksum <"$root/pyproject.toml")"

if [ -f "$installed" ] && [ "$(cat "$installed")" = "$wanted" ]; then
  exit 0
fi

python=${PYTHON:-python3}
if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
  echo "$0: seld needs Python 3.11 or later; name one with PYTHON=..." >&2
  exit 1
fi

echo "Installing seld in $venv (a few minutes, once)" >&2
"$python" -m venv "$venv"
"$venv/bin/python" -m pip install --quiet --editable "$root${extra:+[$extra]}" >&2
echo "$wanted" | tee "$venv/installed" >"$installed"
