#!/usr/bin/env bash
# Rehearses the sample's conversion: the classic project is the ref, and the
# migrated one the work tree. Arguments go to scaffold-ssa rehearse.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
project=$root/out/rehearse/project

rm -rf "$project"
mkdir -p "$project"
tar -C "$root/testdata/project-v4" --exclude ./bin -cf - . | tar -C "$project" -xf -
git -C "$project" init --quiet
git -C "$project" add --all
git -C "$project" -c user.name=sample -c user.email=sample@example.com -c commit.gpgsign=false \
  commit --quiet --message classic
git -C "$project" tag classic
tar -C "$root/testdata/project-v4-ssa" --exclude ./bin -cf - . | tar -C "$project" -xf -

"${BIN:-$root/bin}/scaffold-ssa" rehearse "$project" --against classic "$@"
