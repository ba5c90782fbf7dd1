#!/bin/sh
# Makes sure that the browser tests have a Chromium: the one named, the one on PATH,
# Debian's, or else Playwright's own.
set -eu
cd "$(dirname "$0")"

if [ -n "${CHATKEEP_TEST_CHROMIUM:-}" ] || command -v chromium-headless-shell >/dev/null || command -v chromium >/dev/null; then
  exit 0
fi
if [ "$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium-headless-shell fonts-dejavu-core
else
  npx playwright install chromium
fi
