# shellcheck shell=bash
. ../starss23/cmd.sh
