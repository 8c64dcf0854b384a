#!/usr/bin/env bash
# Installs what is missing, then runs the linters and the tests. Arguments go to pytest.
set -euo pipefail

if [ -n "${SELD_TEST_DATA:-}" ]; then
  SELD_TEST_DATA=$(cd "$SELD_TEST_DATA" && pwd)
fi
cd "$(dirname "$0")/.."
tools/install.sh test
export PATH=$PWD/tools/venv/bin:$PATH

ruff check .
ruff format --check .
mypy
shellcheck --external-sources --source-path=SCRIPTDIR .ci/run tools/*.sh utils/*.sh egs/*/*.sh egs/*/local/*.sh
python -m compileall -q seld  # or, where Python may not cache, each process that a test starts would
# One thread each: threads that share a core spin, and take many times as long.
OMP_NUM_THREADS=1 pytest --numprocesses logical --maxprocesses 4 --dist loadfile "$@"
