#!/usr/bin/env bash
# Puts Gitea under .cache/gitea.
set -euo pipefail
cd "$(dirname "$0")/../.."

version=1.25.5
home=$PWD/.cache/gitea
stamp=$home/$version.installed
if [[ -e $stamp ]]; then exit 0; fi

# Gitea is one file and needs only git, which a machine with a clone has.
rm -rf "$home"
micromamba create --quiet -y --no-deps -p "$home" -c conda-forge "gitea=$version"
touch "$stamp"
