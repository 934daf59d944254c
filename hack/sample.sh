#!/usr/bin/env bash
# Makes the two sample projects under testdata.
#
#   classic       scaffold testdata/project-v4 with Kubebuilder (needs the network)
#   ssa           remake testdata/project-v4-ssa from it with scaffold-ssa
#   verify        fail if `ssa` would change anything
#   migrate DIR   make in DIR what `ssa` would write
#
# The tools come from $BIN, by default this repository's bin.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
bin=${BIN:-$root/bin}
classic=$root/testdata/project-v4
ssa=$root/testdata/project-v4-ssa
export GOWORK=off

# edit FILE SED_ARGS...: sed -i, which GNU and BSD spell differently.
edit() {
  local file=$1
  shift
  sed "$@" "$file" >"$file.new"
  mv "$file.new" "$file"
}

# licensed: copies standard input, under the project's licence header.
licensed() { printf '%s\n\n' "$(cat hack/boilerplate.go.txt)" && cat; }

# generate DIR: runs the project's own targets. -o keeps its Makefile from
# installing a second controller-gen.
generate() {
  MAKEFLAGS='' make -s -C "$1" -o "$bin/controller-gen" CONTROLLER_GEN="$bin/controller-gen" generate manifests
}

# copy FROM TO: copies a project, less the tools that its Makefile installed.
copy() {
  rm -rf "$2"
  mkdir -p "$2"
  tar -C "$1" --exclude ./bin -cf - . | tar -C "$2" -xf -
}

scaffold() {
  "$bin/kubebuilder" init --domain example.com --repo example.com/project-v4 \
    --project-name project-v4 --multigroup --fetch-deps=false
  api() { "$bin/kubebuilder" create api --resource --make=false "$@"; }
  api --group web --version v1 --kind Site --controller
  api --group web --version v2 --kind Site --controller=false
  api --group web --version v1 --kind Region --controller=false --namespaced=false
  api --group web-beta --version v1 --kind Site --controller=false
  "$bin/kubebuilder" create webhook --make=false --group web --version v1 --kind Site \
    --defaulting --programmatic-validation --conversion --spoke v2
}

trim() {
  rm -r .devcontainer .github .custom-gcl.yml .golangci.yml AGENTS.md README.md test \
    config/network-policy config/prometheus config/default/cert_metrics_manager_patch.yaml \
    config/rbac/*_{admin,editor,viewer}_role.yaml internal/controller/web/*_test.go internal/webhook/web/v1/*_test.go
  edit config/rbac/kustomization.yaml -E '/_(admin|editor|viewer)_role\.yaml$/d'
  edit Makefile -e '/^# TODO(user): To use a different vendor/,/^##@ Build/{/^##@ Build/!d;}' \
    -e '/^# PLATFORMS defines/,/^$/d' -e '/^\.PHONY: golangci-lint/,/^$/d' -e '/^GOLANGCI_LINT/d' -e '/^KIND ?=/d'

  # With a fixed year, the sample is the same whenever it is made.
  edit Makefile -e '/^# YEAR /d' -e '/^YEAR /d' -e 's/,year=$(YEAR)//'
  edit hack/boilerplate.go.txt 's/YEAR/2026/'
  edit cmd/main.go -E 's/^Copyright [0-9]+/Copyright 2026/'

  # Descriptions would triple the Pod template's schema, and without a schema
  # for its metadata the server would drop the template's labels.
  edit Makefile -e 's/ crd webhook / crd:maxDescLen=0,generateEmbeddedObjectMeta=true webhook /' \
    -e "s/^\(CONTROLLER_TOOLS_VERSION ?=\).*/\1 $("$bin/controller-gen" --version | sed 's/^Version: //')/"
}

# fill: writes the API, the controller and the webhooks in the form of Kubebuilder before v4.13.1.
fill() {
  local overlay=$root/hack/sample/_classic file package
  (cd "$overlay" && find . -type f) | while read -r file; do
    mkdir -p "$(dirname "$file")"
    case $file in
      *.go) licensed <"$overlay/$file" >"$file" ;;
      *) cp "$overlay/$file" "$file" ;;
    esac
  done
  for package in web/v1 web/v2 web-beta/v1; do
    sed -e "s/@GROUP@/${package%/*}/g" -e "s/@VERSION@/${package#*/}/g" "$root/hack/sample/groupversion_info.go.in" |
      licensed >"api/$package/groupversion_info.go"
  done
  # One schema for both versions, so that the e2e specs without a manager need no conversion webhook.
  sed -e 's/^package v1$/package v2/' -e '/+kubebuilder:storageversion/d' api/web/v1/site_types.go >api/web/v2/site_types.go
  sed 's/v1$/v2/' config/samples/web_v1_site.yaml >config/samples/web_v2_site.yaml

  # This repository's module versions, so that both share Go's build cache.
  cp "$root/go.mod" "$root/go.sum" .
  go mod edit -module example.com/project-v4
  go mod tidy
}

# migrate DIR: the tool's output, plus the one hand-written difference. That
# is the controller, whose source is the migrated sample itself.
migrate() {
  # With the module cache as a first proxy, `go install pkg@version` needs no
  # network once `make tools-e2e` has run.
  GOPROXY=file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)
  export GOPROXY
  copy "$classic" "$1"
  "$bin/scaffold-ssa" migrate --helpers "$1"
  rm -r "$1/internal/controller/web"
  cp -R "$ssa/internal/controller/web" "$1/internal/controller/web"
  generate "$1"
}

case ${1:-}:$# in
  migrate:2) migrate "$2"; exit ;;
  classic:1 | ssa:1 | verify:1) ;;
  *) echo "usage: $0 classic | ssa | verify | migrate DIR" >&2; exit 2 ;;
esac

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
case $1 in
  classic)
    (cd "$work"; scaffold; trim; fill)
    generate "$work"
    copy "$work" "$classic"
    ;;
  ssa)
    migrate "$work/project"
    copy "$work/project" "$ssa"
    ;;
  verify)
    migrate "$work/project"
    diff -ru -x bin "$ssa" "$work/project" || {
      echo "testdata/project-v4-ssa is not what scaffold-ssa makes: run \`make sample\` and review the change" >&2
      exit 1
    }
    ;;
esac
