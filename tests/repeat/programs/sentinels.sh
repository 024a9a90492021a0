#!/bin/bash
# Usage: sentinels.sh FIRST_PORT
# Three Sentinels watch a Redis with two replicas, which is killed. Prints every log.
set -eu
# shellcheck source=tests/repeat/programs/await.sh
source "$(dirname "$0")/await.sh"
first=$1

ask() { redis-cli -h 127.0.0.1 -p "$((first + $1))" "${@:2}"; }
serve() {
  mkdir "redis$1"
  exec redis-server --bind 127.0.0.1 --port "$((first + $1))" --dir "redis$1" --save '' \
    "${@:2}" >"redis$1.log" 2>&1
}
all_say() { [[ $(cat sentinel?.log | grep -c -e "$2") -ge $1 ]]; }
has_key() { [[ $(ask "$1" get colour 2>&1) == green ]]; }

serve 0 &
master=$!
serve 1 --replicaof 127.0.0.1 "$first" &
serve 2 --replicaof 127.0.0.1 "$first" &
sleep 1
ask 0 set colour green
await has_key 1
await has_key 2

for number in 3 4 5; do
  cat >"sentinel$number.conf" <<END
bind 127.0.0.1
port $((first + number))
sentinel monitor main 127.0.0.1 $first 2
sentinel down-after-milliseconds main 2000
sentinel failover-timeout main 10000
END
  redis-server "sentinel$number.conf" --sentinel >"sentinel$number.log" 2>&1 &
done
sleep 1
await all_say 6 '+sentinel sentinel'
await all_say 6 '+slave slave'

disown "$master"
kill -KILL "$master"
await all_say 3 '+switch-master'
heir=$(ask 3 sentinel get-master-addr-by-name main | tail -n 1)
((heir != first))
has_key "$((heir - first))"

tail -n +1 ./*.log
echo "done"
