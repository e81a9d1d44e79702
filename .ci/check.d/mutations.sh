#!/usr/bin/env bash
# The simulation must notice each safeguard that is broken on purpose.
set -euo pipefail
cd "$(dirname "$0")/../.."
go run ./tools/mutate
