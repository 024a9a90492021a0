#!/bin/bash
# Lets a key of a Redis server expire after an hour, and prints what is left of it on the way.
set -eu
redis-server --port 0 --unixsocket socket --save '' >log &
until [[ -S socket ]]; do sleep 1; done
redis() { redis-cli -s socket "$@"; }
redis set key value px 3600000
sleep 59m
redis pttl key
redis blpop nothing 61
redis exists key
