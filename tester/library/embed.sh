#!/bin/bash
# Usage: embed.sh [NAME FILE]...
# Prints assembly that defines NAME as the file's bytes, and NAMESize as their number.
set -euo pipefail

echo '.section .note.GNU-stack, "", @progbits'
echo '.section .rodata'
while (($#)); do
  printf '.globl %s, %sSize\n.balign 8\n%sSize: .quad %d\n%s:\n' "$1" "$1" "$1" "$(wc -c <"$2")" "$1"
  od --address-radix=n --output-duplicates --format=u1 "$2" | sed -E 's/^ */.byte /; s/([0-9]) +/\1,/g'
  shift 2
done
