#!/usr/bin/env bash
# Migrates a copy of the classic sample, compiles test/e2e against the result
# and runs it.
#
#   hack/e2e.sh kind|envtest [LABEL_FILTER [GINKGO_FLAG...]]
set -euo pipefail

die() { echo "e2e: $*" >&2; exit 2; }
has() { command -v "$1" >/dev/null; }

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
backend=${1:-} labels=${2:-}

# The backends check more closely, but only after the migration.
case $backend in
  kind)
    has docker || has podman || die "kind needs a container engine: install Docker or Podman, or run \`make test-e2e-envtest\` for the specs that need no node"
    has kubectl || die "the sample's \`make deploy\` needs kubectl: install it"
    ;;
  envtest)
    [[ -d ${KUBEBUILDER_ASSETS:-} ]] || die "envtest needs etcd and kube-apiserver: install setup-envtest and run \`export KUBEBUILDER_ASSETS=\$(setup-envtest use -p path)\`"
    KUBEBUILDER_ASSETS=$(cd "$KUBEBUILDER_ASSETS" && pwd) # the specs run commands in other folders
    labels="!node${labels:+ && ($labels)}"
    ;;
  *) die "usage: $0 kind|envtest [LABEL_FILTER [GINKGO_FLAG...]]" ;;
esac

out=$root/out/e2e
rm -rf "${out:?}/$backend"
mkdir -p "$out/$backend"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# With a trap, the shell waits for the running command to clean up first.
trap 'exit 130' INT
trap 'exit 143' TERM

"$root/hack/sample.sh" migrate "$work/project-v4"

export GOWORK=$work/go.work
go work init "$root" "$root/test/e2e" "$work/project-v4"
go test -C "$root/test/e2e" -tags e2e -c -vet=off -ldflags='-s -w' -o "$work/e2e.test"

[[ -t 1 && -z ${NO_COLOR:-} ]] || export GINKGO_NO_COLOR=true
# Not through `go test`, which returns at Ctrl-C while the cluster is still there.
"$work/e2e.test" -backend "$backend" -repo "$root" -migrated "$work/project-v4" -out "$out" \
  -ginkgo.v -ginkgo.silence-skips -ginkgo.timeout 30m -ginkgo.label-filter "$labels" "${@:3}"
