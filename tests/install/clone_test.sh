#!/bin/bash
# Clones the committed HEAD from a git URL, runs `./dev install` and `./dev package` there, deletes
# the clone with all that it built, and runs a demo from the install as an ordinary user.
# Exits with 77 to skip. The clone shares this checkout's disk cache, so it compiles nothing twice.
set -euo pipefail
cd "$(dirname "$0")/../.."
checkout=$(pwd -P)

# A git hook's variables would point the clone's commands at this repository.
unset "${!GIT_@}"
if [[ ! -e .git ]]; then
  echo "this checkout is not a git repository"
  exit 77
fi
if ! head=$(git rev-parse --verify HEAD 2>&1); then
  echo "git cannot read HEAD: ${head%%$'\n'*}"
  exit 77
fi

umask 022
scratch=$(mktemp -d /tmp/lockstep-clone-XXXXXX)
chmod 755 "$scratch"
clone=$scratch/clone

remove_clone() {
  if [[ -d $scratch/bazel ]]; then
    (cd "$clone" && bazel shutdown) || true
    chmod -R u+w "$scratch/bazel"
  fi
  rm -rf "$clone" "$scratch/bazel"
}
trap 'remove_clone; rm -rf "$scratch"' EXIT

as_a_user() {
  local become=()
  ((EUID != 0)) || become=(setpriv --reuid 65534 --regid 65534 --clear-groups)
  timeout -k 5 120 "${become[@]}" env -i -C / PATH=/usr/bin:/bin "$@"
}

set -x
git -c advice.detachedHead=false clone --quiet --depth 1 "file://${checkout//%/%25}" "$clone"
test "$(git -C "$clone" rev-parse HEAD)" = "$head"

mkdir -p .cache/bazel "$clone/.cache"
ln -s "$checkout/.cache/bazel" "$clone/.cache/bazel"
{
  [[ ! -f user.bazelrc ]] || cat user.bazelrc
  printf '\nstartup --output_base=%s --max_idle_secs=60\n' "$scratch/bazel"
} >"$clone/user.bazelrc"

(cd "$scratch" && clone/dev install prefix)
if [[ -f /etc/debian_version ]]; then
  packages=$("$clone/dev" package)
  test -s "$(grep "^$clone/dist/.*\.deb$" <<<"$packages")"
  test -s "$(grep "^$clone/dist/.*\.tar\.gz$" <<<"$packages")"
fi
test -z "$(git -C "$clone" status --porcelain)"
remove_clone

lockstep=$scratch/prefix/bin/lockstep
passing=$(as_a_user "$lockstep" demo lamp --json)
grep -E '"verdict": ?"pass"' <<<"$passing"
failing=$(as_a_user "$lockstep" demo lamp --json --fault slow-step) || test $? = 1
grep -E '"verdict": ?"fail"' <<<"$failing"
