#!/usr/bin/env bash
# Puts Debian's PgBouncer under .cache/pgbouncer, unless one is installed.
set -euo pipefail
cd "$(dirname "$0")/../.."

home=.cache/pgbouncer
for program in pgbouncer /usr/sbin/pgbouncer "$home/usr/sbin/pgbouncer"; do
	if "$program" --version >/dev/null 2>&1; then exit 0; fi
done

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }
as_root apt-get -o DPkg::Lock::Timeout=600 update -qq
mapfile -t libraries < <(apt-cache depends --important pgbouncer | sed -n 's/^ *Depends: \(lib.*\)/\1/p')
as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends "${libraries[@]}"

# The package is only unpacked, since installing it would start a server.
rm -rf "$home"
mkdir -p "$home"
cd "$home"
apt-get download -qq pgbouncer
dpkg-deb --extract pgbouncer_*.deb .
rm pgbouncer_*.deb
usr/sbin/pgbouncer --version
