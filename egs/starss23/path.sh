# shellcheck shell=bash
# Sourced in the recipe's folder, by run.sh and by tasks on a cluster.
SELD_ROOT=$(cd ../.. && pwd)
export SELD_ROOT
export PATH=$SELD_ROOT/tools/venv/bin:$SELD_ROOT/utils:$PATH
