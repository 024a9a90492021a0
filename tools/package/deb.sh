#!/bin/bash
# Usage: deb.sh PREFIX VERSION FOLDER LINKED_PACKAGE...
# For package.sh: rearranges a copy of an install as Debian's policy wants, and packs it.
set -euo pipefail

here=$(realpath "$(dirname "$0")")
version=$2
folder=$(realpath "$3")
linked=("${@:4}")

# dpkg-shlibdeps expects the layout of a source package.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/debian/lockstep/DEBIAN"
printf 'Source: lockstep\n\nPackage: lockstep\nArchitecture: any\n' >"$work/debian/control"
cp -R "$1" "$work/debian/lockstep/usr"
cd "$work/debian/lockstep"

# The demos have executables, which may not be in /usr/share.
mv usr/share/lockstep/demos usr/lib/lockstep/demos
ln -s ../../lib/lockstep/demos usr/share/lockstep/demos
mv usr/share/zsh/{site-functions,vendor-completions}
rm usr/share/lockstep/installed-files
install -D --mode 644 "$here/lintian-overrides" usr/share/lintian/overrides/lockstep

cat >usr/share/doc/lockstep/changelog <<END
lockstep ($version) unstable; urgency=medium

  * Lockstep $version.

 -- $(sed -n 's/^Maintainer: //p' "$here/control.in")  $(date -R -d "@$SOURCE_DATE_EPOCH")
END
gzip -9 --no-name usr/share/doc/lockstep/changelog usr/share/man/man1/*

binaries=()
while IFS= read -r -d '' file; do
  if cmp --silent --bytes 4 "$file" <(printf '\177ELF'); then binaries+=("$PWD/$file"); fi
done < <(find usr -type f -print0)
strip --strip-unneeded --remove-section .comment "${binaries[@]}"
find usr -name '*.a' -exec strip --strip-debug --enable-deterministic-archives \
  --remove-section .comment {} +

# Only the shim is ever executed, to load a static program.
find usr -name '*.so' ! -name liblockstep-shim.so -exec chmod a-x {} +

depends=$(cd "$work" && dpkg-shlibdeps -O "${binaries[@]}")
sources=$(dpkg-query --show --showformat '${source:Package} (= ${source:Version})\n' \
  "${linked[@]}" | sort -u | paste -s -d ,)
# In KiB and as dpkg-gencontrol counts, since du's answer depends on the file system.
size=$(find usr -printf '%y %s\n' |
  awk '{ sum += $1 == "f" ? int(($2 + 1023) / 1024) : 1 } END { print sum }')
sed -e "s/@VERSION@/$version/; s/@ARCHITECTURE@/$(dpkg --print-architecture)/; s/@SIZE@/$size/" \
  -e "s/@DEPENDS@/${depends#shlibs:Depends=}/; s/@BUILT_USING@/${sources//,/, }/" \
  "$here/control.in" >DEBIAN/control
find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums

chmod -R a-s,go-w .
find . -exec touch --no-dereference --date "@$SOURCE_DATE_EPOCH" {} +
dpkg-deb --root-owner-group -Zxz -z2 --build . "$folder" >/dev/null
