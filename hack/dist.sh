#!/usr/bin/env bash
# Writes an archive for each OS/ARCH argument, and their checksums, to dist/.
set -euo pipefail
cd "$(dirname "$0")/.."
version=$(git describe --tags --always --dirty)

rm -rf dist
for target in "$@"; do
  name=scaffold-ssa_${version}_${target/\//_}
  mkdir -p "dist/$name"
  # -buildvcs puts the tag into the build info, which `scaffold-ssa version` prints.
  CGO_ENABLED=${CGO_ENABLED:-0} GOOS=${target%/*} GOARCH=${target#*/} go build -buildvcs=true -ldflags='-s -w' -o "dist/$name/scaffold-ssa" .
  cp LICENSE README.md "dist/$name"
  tar -C dist -czf "dist/$name.tar.gz" "$name"
  rm -r "dist/$name"
done
cd dist
shasum -a 256 -- *.tar.gz >checksums.txt
cat checksums.txt
