#!/bin/bash
# Background jobs, pipelines and xargs, which all write to one output.
set -eu

for job in 1 2 3 4; do
  for round in 1 2 3; do
    echo "job $job, round $round: $(seq $((job * 1000)) | sort -r | head -n 1)"
    echo "$job" >>order
    sleep 1
  done &
done
seq 8 | xargs -P 4 -I {} sh -c 'echo "task {} starts"; sleep 1; echo "task {} ends"'
wait
paste -s order
echo "done"
