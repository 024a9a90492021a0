#!/bin/bash
# Usage: pack.sh ARCHIVE [FILE PATH_IN_ARCHIVE]...
set -euo pipefail

archive=$1
shift
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

while (($#)); do
  mode=644
  [[ -x $1 ]] && mode=755
  install -D --mode "$mode" "$1" "$stage/$2"
  shift 2
done

# Files only: an entry for a folder would change the mode of the user's own bin/ or lib/.
find "$stage" -type f -printf '%P\0' | sort -z |
  tar --create --file "$archive" --owner 0 --group 0 --directory "$stage" --null --files-from -
