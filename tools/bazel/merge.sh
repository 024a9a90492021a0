#!/bin/bash
# Usage: merge.sh ARCHIVE [OBJECT | -l:SYSTEM_ARCHIVE]...
# Links all the parts into one object in which only the API is global. A program's own RE2 or
# pugixml, of whatever version, then never meets ours.
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
object=$folder/lockstep.o

# A section group would still be shared by name with the program's, so the groups are dissolved.
cc -fuse-ld=bfd -nostdlib -r -o "$object" -Wl,--force-group-allocation \
  -Wl,--start-group "${@:2}" -Wl,--end-group

# A "unique" symbol, such as a static variable of an inline function, must be weak to become local.
nm --defined-only "$object" | awk '$2 == "u" { print $3 }' >"$folder/unique"

# A thread-local variable refers weakly to an initialiser, which must not become the program's.
nm --undefined-only "$object" | awk '$2 ~ /^_ZTH/ { print $2, "lockstep_no_initialiser_" NR }' \
  >"$folder/initialisers"
objcopy --weaken-symbols="$folder/unique" --redefine-syms="$folder/initialisers" "$object"
objcopy --wildcard --keep-global-symbol='_ZN8lockstep11TestProgramE*' \
  --keep-global-symbol='_ZN8lockstep10TestObjectE*' "$object"
ar -rcsD "$1" "$object"
