#!/bin/sh
set -eu

# A misspelt "true" must not push.
case "$EVERYLINE_DRY_RUN" in
  true) set -- --dry-run ;;
  false | "") set -- ;;
  *) echo "::error::dry-run must be true or false." && exit 2 ;;
esac

# The log shows titles and the output of checks, and the runner would obey a line of those that starts with "::".
resume=$(node -p 'crypto.randomUUID()')
echo "::stop-commands::$resume"
trap 'echo "::$resume::"' EXIT

node "$(dirname "$0")/../../dist/cli.js" backport --config="$EVERYLINE_CONFIG" "$@" 2>&1 &
# A cancelled job signals this shell alone. The command then stops cleanly, and is waited for.
trap 'kill $! && wait $!' INT TERM
wait $!
