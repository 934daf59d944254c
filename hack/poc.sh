#!/usr/bin/env bash
# Migrates a copy of the classic sample, runs its new Make target and proves the result.
set -euo pipefail
cd "$(dirname "$0")/.."
tool=$PWD/bin/scaffold-ssa out=$PWD/out/poc

rm -rf "$out"
mkdir -p "$out"
cp -R testdata/project-v4 "$out/project"
cd "$out/project"
rm -rf bin
git init --quiet
git add --all

status=0
"$tool" migrate --format json --output "$out/report.json" || status=$?
if ((status < 2)); then
  "$tool" report "$out/report.json" --format markdown --output "$out/report.md"
fi
if ((status == 0)); then
  git add --intent-to-add --all
  git diff >"$out/migration.diff"
  git add --all
  echo "running make generate-applyconfiguration, which must change nothing" >&2
  make --silent generate-applyconfiguration
  git add --intent-to-add --all
  git diff --exit-code
fi
if ((status < 2)); then
  echo
  "$tool" report "$out/report.json"
  echo "The project, the diff and the report are in out/poc."
fi
exit "$status"
