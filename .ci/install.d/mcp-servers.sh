#!/usr/bin/env bash
# Installs the official filesystem and memory MCP servers. They run on the Node that agents.sh installs.
set -euo pipefail
cd "$(dirname "$0")/../.."

package=test/realsystems/mcpservers
installed=$package/node_modules/.installed-lock.json
if ! cmp -s "$package/package-lock.json" "$installed"; then
	PATH=$PWD/.cache/agents-node/bin:$PATH npm ci --prefix "$package" --ignore-scripts --no-audit --no-fund --loglevel error
	cp "$package/package-lock.json" "$installed"
fi
