#!/usr/bin/env bash
# Checks the types of the TypeScript examples and of the scripts that drive real clients.
set -euo pipefail
cd "$(dirname "$0")/../.."
export PATH=$PWD/.cache/agents-node/bin:$PATH

for package in examples/typescript test/interop/node; do
	examples/typescript/node_modules/.bin/tsc --project "$package"
	if grep -q '"resolved"' "$package/package-lock.json"; then
		echo "$package/package-lock.json names a registry; make it again with the .npmrc beside it." >&2
		exit 1
	fi
done
