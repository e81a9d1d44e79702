#!/usr/bin/env bash
# Installs what the examples and the tests with real clients need: Python, Node and two sets of npm packages.
set -euo pipefail
cd "$(dirname "$0")/../.."

# The MCP conformance checks need a newer Node than Debian has.
node_version=26.10.0
home=$PWD/.cache/agents-node
if [[ ! -e $home/$node_version.installed ]]; then
	rm -rf "$home"
	micromamba create --quiet -y -p "$home" -c conda-forge "nodejs=$node_version"
	touch "$home/$node_version.installed"
fi

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }
if ! command -v python3 >/dev/null; then
	as_root apt-get -o DPkg::Lock::Timeout=600 update -qq
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends python3
fi

for package in examples/typescript test/interop/node; do
	installed=$package/node_modules/.installed-lock.json
	if ! cmp -s "$package/package-lock.json" "$installed"; then
		PATH=$home/bin:$PATH npm ci --prefix "$package" --ignore-scripts --no-audit --no-fund --loglevel error
		cp "$package/package-lock.json" "$installed"
	fi
done
