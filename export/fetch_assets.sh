#!/bin/sh
# Unpack the openly licensed fonts and word lists that training draws on into a folder (default
# build/assets). export/assets/ lists the packages, and a missing one is an error. Nothing is
# installed. It needs Debian 12 and npm; run `apt-get update` first.
set -eu
lists=$(realpath "$(dirname "$0")/assets")
assets=$(realpath -m "${1:-build/assets}")

mkdir -p "$assets/downloads"
cd "$assets/downloads"
grep -v '^#' "$lists/debian.txt" | xargs apt-get download
grep -v '^#' "$lists/npm.txt" | xargs npm pack --loglevel error >/dev/null

for deb in *.deb; do
    mkdir -p "../${deb%%_*}"
    dpkg-deb --fsys-tarfile "$deb" | tar -x -C "../${deb%%_*}" \
        --exclude='*/tfm' --exclude='*/vf' --exclude='*/type1' --exclude='*/afm' --exclude='*/tex'
done
for archive in fontsource-*.tgz; do
    family=${archive#fontsource-}
    family=${family%-*}
    mkdir -p "../fontsource/$family"
    tar -xzf "$archive" -C "../fontsource/$family" --strip-components 2 \
        --wildcards --exclude "*/$family-[0-9]*" "*/$family-*-[4-9]00-normal.woff"
done
cd ..
rm -rf downloads coverage.json
