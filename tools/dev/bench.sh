#!/bin/bash
# Usage: bench.sh [NAME...]
# Runs the named benchmarks, or all. One fails if a result is wrong, not if it is slow.
set -euo pipefail

# Each line is a name, a Bazel target and its arguments.
benchmarks=(
  "charts //tools/bench:charts_bench"
  "clock //tools/bench:clock_bench"
  "net //tools/bench:net_bench"
  "generate //tools/bench:generate_bench"
  "programs //tools/bench:programs_bench"
  "tester //tools/bench:tester_bench"
  "zones //tools/bench:zone_bench"
)

names=("${benchmarks[@]%% *}")
for name; do
  if [[ " ${names[*]} " != *" $name "* ]]; then
    echo "There is no benchmark '$name'. Choose from: ${names[*]}" >&2
    exit 2
  fi
done

if [[ -d ../shared ]]; then
  LOCKSTEP_SHARED=$(realpath ../shared)
  export LOCKSTEP_SHARED
fi

status=0
for benchmark in "${benchmarks[@]}"; do
  read -ra words <<<"$benchmark"
  if (($# == 0)) || [[ " $* " == *" ${words[0]} "* ]]; then
    printf '\n== %s\n' "${words[0]}"
    bazel run --noshow_progress --ui_event_filters=-info --show_result=0 "${words[1]}" -- \
      "${words[@]:2}" || status=1
  fi
done
exit "$status"
