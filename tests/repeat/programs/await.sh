# shellcheck shell=bash
# For the scripts that run clusters, with one log for each server in the working folder.

# Usage: await COMMAND...
# Tries it each second until it succeeds, for two minutes at most.
await() {
  for _ in {1..120}; do
    if "$@"; then return; fi
    sleep 1
  done
  tail -n +1 ./*.log
  echo "gave up on: $*" >&2
  exit 1
}
