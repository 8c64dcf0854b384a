#!/usr/bin/env bash
# The nine stages on a small generated corpus, in a few minutes. It takes the recipe's options.
# shellcheck source=../starss23/run.sh
. "$(dirname "$0")/../starss23/run.sh" --system demo "$@"
