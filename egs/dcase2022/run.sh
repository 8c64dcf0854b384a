#!/usr/bin/env bash
# The nine stages on STARSS22 (DCASE 2022 Task 3), which has no distance and no video.
# shellcheck source=../starss23/run.sh
. "$(dirname "$0")/../starss23/run.sh" --system foa "$@"
