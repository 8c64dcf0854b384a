# shellcheck shell=bash
. ../starss23/path.sh
