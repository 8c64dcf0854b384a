#!/usr/bin/env bash
# Makes tools/venv and installs seld in it. Does nothing when that is up to date.
# Usage: [PYTHON=PROGRAM] tools/install.sh [test]    "test" adds the linters and test tools
set -euo pipefail

root=$(cd -P "$(dirname "$0")/.." && pwd)
venv=$root/tools/venv
extra=${1:-}
installed=$venv/installed${extra:+-$extra}
wanted="$root $(cksum <"$root/pyproject.toml")"

if [ -f "$installed" ] && [ "$(cat "$installed")" = "$wanted" ]; then
  exit 0
fi

version=$(cat "$root/.python-version")  # not 3.15, for which h5py has no build
recent="import sys; sys.exit(sys.version_info < (${version/./, }))"
if ! "$venv/bin/python" -c "import pip; $recent" 2>/dev/null; then
  python=${PYTHON:-python$version}
  if ! "$python" -c "$recent" 2>/dev/null; then
    echo "$0: seld needs Python $version; install it, or name it with PYTHON=..." >&2
    exit 1
  fi
  "$python" -m venv --clear "$venv"
fi

echo "Installing seld in $venv (a few minutes, once)" >&2
"$venv/bin/python" -m pip install --quiet --editable "$root${extra:+[$extra]}" >&2
echo "$wanted" | tee "$venv/installed" >"$installed"
