#!/bin/bash
# Usage: merge.sh ARCHIVE [OBJECT | -l:SYSTEM_ARCHIVE]...
set -euo pipefail

{
  echo "create $1"
  for part in "${@:2}"; do
    if [[ $part == -l:* ]]; then
      echo "addlib $(realpath "$(cc -print-file-name="${part#-l:}")")"
    else
      echo "addmod $part"
    fi
  done
  echo save
} | ar -DM
