#!/usr/bin/env bash
# Puts Debian's Tryton, with its sale module, under .cache/tryton, and prepares a database that each test copies.
set -euo pipefail
cd "$(dirname "$0")/../.."

home=$PWD/.cache/tryton
# The stamp is a copy of this script, so that a change here prepares the database again.
stamp=$home/installed-by.sh
export PYTHONPATH=$home/usr/lib/python3/dist-packages
if cmp -s .ci/install.d/tryton.sh "$stamp" && /usr/bin/python3 -c 'import trytond.model' 2>/dev/null; then exit 0; fi

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }
as_root apt-get -o DPkg::Lock::Timeout=600 update -qq
mapfile -t packages < <(apt-cache depends --recurse --important tryton-modules-sale | grep '^tryton-')
mapfile -t libraries < <(apt-cache depends --important "${packages[@]}" | sed -n 's/^ *Depends: \(python3-.*\)/\1/p' | sort -u)
as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends "${libraries[@]}"

# Tryton's own packages are only unpacked, since installing them would start a server.
rm -rf "$home"
mkdir -p "$home"
(
	cd "$home"
	apt-get download -qq "${packages[@]}"
	for package in ./*.deb; do dpkg-deb --extract "$package" .; done
	rm ./*.deb
)

# Tryton checks the password with every request, which takes a quarter of a second with its usual hash.
printf '[passlib]\nschemes = pbkdf2_sha512\npbkdf2_sha512__default_rounds = 1\n' >"$home/passlib.ini"
echo erp-password >"$home/password"
: >"$home/erp.sqlite"
TRYTOND_DATABASE__URI=sqlite:// TRYTOND_DATABASE__PATH=$home TRYTOND_PASSWORD__PASSLIB=$home/passlib.ini \
	TRYTOND_PASSWORD__ENTROPY=0 TRYTONPASSFILE=$home/password \
	/usr/bin/python3 -W ignore "$home/usr/bin/trytond-admin" -d erp --email '' -u sale --activate-dependencies </dev/null
cp .ci/install.d/tryton.sh "$stamp"
