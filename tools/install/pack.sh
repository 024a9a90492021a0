#!/bin/bash
# Usage: pack.sh ARCHIVE [FILE PATH_IN_ARCHIVE]...
set -euo pipefail

archive=$1
shift
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

while (($#)); do
  # Bazel marks all that it generates as executable, so the contents decide.
  mode=644
  if [[ -x $1 && $(head --bytes 4 "$1" | tr -d '\0') =~ ^(.ELF|#!) ]]; then mode=755; fi
  install -D --mode "$mode" "$1" "$stage/$2"
  shift 2
done

list=$stage/share/lockstep/installed-files
install -D --mode 644 /dev/null "$list"
find "$stage" -type f -printf '%P\n' | LC_ALL=C sort >"$list"

# Files only: an entry for a folder would change the mode of the user's own bin/ or lib/.
tar --create --file "$archive" --owner 0 --group 0 --directory "$stage" \
  --verbatim-files-from --files-from "$list"
