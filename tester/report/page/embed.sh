#!/bin/bash
# Usage: embed.sh PAGE.html FILE...
# Prints the page as a C++ string, with the styles and scripts in place of @css@ and @js@.
set -euo pipefail

echo -n 'R"lockstep('
while IFS= read -r line; do
  if [[ $line =~ ^@(css|js)@$ ]]; then
    for file in "${@:2}"; do
      if [[ $file == *."${BASH_REMATCH[1]}" ]]; then cat "$file"; fi
    done
  else
    printf '%s\n' "$line"
  fi
done <"$1"
echo ')lockstep"'
