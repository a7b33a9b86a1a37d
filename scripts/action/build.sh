#!/bin/sh
# Builds the command in the Action's own folder, from its lock file. Nothing of the job's checkout is read.
set -eu
cd "$(dirname "$0")/../.."

if ! node -e 'const [major, minor] = process.versions.node.split("."); process.exit(major * 1000 + +minor < 20019 ? 1 : 0)'; then
  echo "::error::everyline needs Node 20.19 or later. Add actions/setup-node before it."
  exit 1
fi
node scripts/setup.mjs
node node_modules/tsup/dist/cli-default.js --silent --no-dts
