#!/bin/bash
# Usage: test_libcs.sh [SUITE...]
# Runs the clock's tests on the glibc of other Debian suites. Each is unpacked into
# .cache/libcs from the mirror that this system uses, and is never installed.
set -euo pipefail

(($#)) || set -- trixie testing
results=.cache/test-results
mkdir -p "$results"

# shellcheck disable=SC2016  # The format is apt's.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)

unpack() {
  local suite=$1 home=$2 package
  rm -rf "$home"
  mkdir -p "$home/lists/partial" "$home/cache/archives/partial"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
    >"$home/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$home/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$home/lists" -o Dir::State::Status=/dev/null -o "Dir::Cache=$home/cache"
    -o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  (cd "$home" && "${apt[@]}" download libc6)
  package=$(echo "$home"/libc6_*.deb)
  dpkg-deb --extract "$package" "$home/root"
  version=$(dpkg-deb --field "$package" Version)
}

# Static and musl programs are the same whatever the glibc, and nobody else may read the checkout.
filter='--gtest_filter=-Static*:Musl.*:Confined.*'
tests=(//tests/{clocks,files,firmware,futexes,header,ipc,polls,processes,signals,sleeps,sockets}
  //tests/{protocol,spins,stress,timers,turns})

reports=()
for suite; do
  home=$PWD/.cache/libcs/$suite
  unpack "$suite" "$home"
  echo "glibc $version, of Debian $suite"
  lib=$home/root/usr/lib/x86_64-linux-gnu
  reports+=("$results/glibc-$suite.json")
  bazel test --keep_going --test_summary=terse --build_event_json_file="${reports[-1]}" \
    --define=other_glibc=yes --define="glibc=$lib" --test_arg="$filter" "${tests[@]}" || true
  grep -qF "$lib/ld-linux" bazel-bin/tests/sleeps/sleeps_cases  # Or the tests have shown nothing.
done
python3 tools/dev/count_results.py "${reports[@]}"
