#!/bin/sh
# Makes sure that the tests in engines/ have Firefox, WebKitGTK with its driver, and a display for it.
# geckodriver is not in Debian, so it comes with the servers in tests/services/packages.txt.
set -eu

packages='firefox-esr webkit2gtk-driver xvfb xauth fonts-dejavu-core'

has() { command -v "$1" >/dev/null; }

if { has firefox-esr || has firefox; } && has WebKitWebDriver && has xvfb-run && has xauth; then
  exit 0
fi
if [ "$(id -u)" != 0 ] || ! grep -qs '^ID=debian' /etc/os-release; then
  echo 'The Firefox and WebKit tests need firefox, WebKitWebDriver, xvfb-run and xauth on PATH. On Debian, run:' >&2
  echo "  sudo apt-get install $packages" >&2
  exit 1
fi
apt-get update -qq
# shellcheck disable=SC2086 # One argument for each package.
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages
