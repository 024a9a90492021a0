#!/bin/bash
# Usage: package.sh ARCHIVE FOLDER
# Makes a .deb and a tarball in the folder from //tools/install:archive, and prints their paths.
# The same archive and SOURCE_DATE_EPOCH give the same bytes.
set -euo pipefail
export LC_ALL=C TZ=UTC
unset GZIP TAR_OPTIONS

archive=$1
folder=$2
here=$(dirname "$0")

if [[ ! -f /etc/debian_version ]]; then
  echo "Packages can only be made on Debian or a system derived from it. Use ./dev install." >&2
  exit 2
fi

# Outside a git repository there is no date to go by, so any fixed one will do.
committed=$(git -C "$here" log -1 --format=%ct 2>/dev/null || date -d 2020-01-01 +%s)
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$committed}

mkdir -p "$folder"
umask 022
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage/files" "$stage/done"
tar --extract --no-same-owner --file "$archive" --directory "$stage/files"
version=$("$stage/files/bin/lockstep" --version)
version=${version#lockstep }

# All the libraries that the build needs, except the test framework and libzip, are linked in.
mapfile -t linked < <("$here/../dev/packages.sh" --list build |
  grep -e '-dev$' | grep -v '^lib\(gmock\|gtest\|zip\)-')
{
  cat "$here/copyright.in"
  for package in "${linked[@]}"; do
    printf '\n======== %s ========\n\n' "$package"
    cat "/usr/share/doc/$package/copyright"
  done
} >"$stage/files/share/doc/lockstep/copyright"

runtime=libstdc++-$(g++ -dumpversion)-dev
"$here/deb.sh" "$stage/files" "$version" "$stage/done" "${linked[@]}" "$runtime"

cd "$stage/files"
cp /usr/share/common-licenses/{Apache-2.0,GPL-3} share/doc/lockstep
find . -type f -printf '%P\n' | sort >share/lockstep/installed-files
cd "$OLDPWD"
mv "$stage/files" "$stage/lockstep-$version"
tar --create --directory "$stage" --sort name --mtime "@$SOURCE_DATE_EPOCH" --owner 0 --group 0 \
  --numeric-owner --mode go-w,a-s "lockstep-$version" |
  gzip --no-name >"$stage/done/lockstep-$version-linux-$(uname -m).tar.gz"

for package in "$stage"/done/*; do
  mv "$package" "$folder"
  echo "$folder/${package##*/}"
done
