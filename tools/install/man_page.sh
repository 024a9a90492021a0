#!/bin/bash
# Usage: man_page.sh LOCKSTEP <lockstep.1.in >lockstep.1
set -euo pipefail

lockstep=$1
version=$("$lockstep" --version)

fill_in() {
  local line
  while IFS= read -r line; do
    case $line in
      @SUBCOMMANDS@) "$lockstep" --man-subcommands | fill_in ;;
      '@HELP@ '*)
        echo .EX
        "$lockstep" "${line#* }" --help |
          sed -e 's/\\/\\e/g; s/-/\\-/g; s/^/\\\&/' -e "s/'/\\\\(aq/g"
        echo .EE
        ;;
      *) printf '%s\n' "${line//@VERSION@/$version}" ;;
    esac
  done
}

fill_in
