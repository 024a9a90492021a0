#!/bin/bash
# Usage: waits.sh UNIT_MS. Waits one unit in several ways, and prints the nanoseconds of each.
set -eu
unit=$(printf '%d.%03d' $(($1 / 1000)) $(($1 % 1000)))

measure() {
  local start
  start=$(date +%s%N)
  "${@:2}" || true
  echo "$1 $(($(date +%s%N) - start))"
}

mkfifo silent
exec 3<>silent 4>lock
flock 4
measure sleep sleep "$unit"
measure timeout timeout "$unit" sleep infinity
measure read read -r -t "$unit" -u 3
measure flock flock --wait "$unit" lock true
measure busybox busybox usleep $(($1 * 1000))
measure busybox-shell busybox sh -c "env -i /bin/sleep $unit | busybox cat"
