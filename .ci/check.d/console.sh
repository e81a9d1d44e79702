#!/bin/sh
# Checks the JSDoc types of the console's JavaScript.
set -eu
cd "$(dirname "$0")/../.."
.cache/console/node_modules/.bin/tsc --noEmit --allowJs --checkJs --strict --target es2022 --lib es2022,dom,dom.iterable internal/server/console/assets/*.js
