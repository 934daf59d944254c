#!/usr/bin/env bash
# Runs a command, such as `go vet ./...` or `go mod tidy`, on the program with Kubernetes' own controllers.
#
# That program is a module of its own, but go:embed cannot reach into one. So its go.mod and go.sum are kept under other
# names. This lays it out in out/kube-controllers as the tool does for a build, and takes changes to those two back.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
package=$root/scaffold-ssa/internal/rehearse/controlplane
module=$root/out/kube-controllers

rm -rf "$module"
mkdir -p "$module"
cp -R "$package"/_program/*.go "$package/protocol" "$module"
for name in go.mod go.sum; do cp "$package/_program/$name.txt" "$module/$name"; done
(cd "$module" && GOWORK=off "$@")
for name in go.mod go.sum; do cp "$module/$name" "$package/_program/$name.txt"; done
