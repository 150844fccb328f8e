#!/bin/sh
# Runs the built launcher on Debian 13's arm64 Node under qemu-user, which must be installed:
#
#   tools/scripts/on-arm64.sh -zero -Xshare:off -cp classes Main
#
# The JDK's data files are the same on every processor, so the installed JDK serves.
set -eu
repository=$(cd "$(dirname "$0")/../.." && pwd)
cache=$repository/node_modules/.cache/arm64

if [ ! -L "$cache/root/lib" ]; then
  # apt keeps all its state in the cache, and so installs nothing on this machine.
  mkdir -p "$cache/lists/partial" "$cache/archives/partial" "$cache/none"
  : >"$cache/status"
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
  keyring=/usr/share/keyrings/debian-archive-keyring.gpg
  echo "deb [signed-by=$keyring] $mirror trixie main" >"$cache/sources.list"
  apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::Cache="$cache" \
      -o Dir::Etc::SourceList="$cache/sources.list" -o Dir::Etc::SourceParts="$cache/none" \
      -o Dir::State::Lists="$cache/lists" -o Dir::State::Status="$cache/status" "$@"
  }
  apt update
  apt install --download-only --no-install-recommends nodejs
  for package in "$cache"/archives/*.deb; do dpkg --extract "$package" "$cache/root"; done
  ln -s usr/lib "$cache/root/lib"
fi

XDG_CACHE_HOME=$cache exec qemu-aarch64 -L "$cache/root" "$cache/root/usr/bin/node" \
  "$repository/packages/zerospot/bin/zerospot.js" "$@"
