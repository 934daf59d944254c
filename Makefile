.DEFAULT_GOAL := help

# Tools are built into bin/ from these pins.
GOLANGCI_LINT_VERSION := v2.15.0
KUBEBUILDER_VERSION := v4.16.0
CONTROLLER_GEN_VERSION := v0.23.0
# The one that this Kubebuilder scaffolds, which the report is about.
KUBEBUILDERS_CONTROLLER_GEN := v0.22.0
KUSTOMIZE_VERSION := v5.8.2
ACTIONLINT_VERSION := v1.7.12

.PHONY: help
help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-22s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: build
build: ## Build bin/scaffold-ssa
	go build -o bin/scaffold-ssa .

.PHONY: poc
poc: build ## Migrate a copy of the classic sample and prove it; results go to out/poc
	hack/poc.sh

# Most of the time goes to short-lived programs, which GOGC speeds up. With -o, go links
# only the test programs whose code has changed, but adds debug data unless told
# not to. The lint target runs vet.
GO_TEST := GOGC=400 go test -timeout 60m -vet=off -ldflags='-s -w'
RACE_PACKAGES = $(sort $(dir $(shell grep -rl --include='*_test.go' 'func Test.*SideBySide' apiserver scaffold-ssa)))

.PHONY: test
test: ## Run all tests that need no cluster; those named SideBySide, under the race detector
	$(GO_TEST) -o bin/test/ -skip SideBySide $(TESTFLAGS) ./...
	$(GO_TEST) -o bin/test/race/ -race -run SideBySide $(TESTFLAGS) $(addprefix ./,$(RACE_PACKAGES))

# make test tries the first 40 pairs.
PAIRS ?= 5000
SEED ?= 1

.PHONY: fuzz
fuzz: ## Hold the rules for breaking changes to a real API server (PAIRS=5000 SEED=1)
	GOGC=400 go test -timeout 0 -count=1 -v -run RulesAgree ./scaffold-ssa/internal/breaking/fuzz -pairs $(PAIRS) -seed $(SEED)

.PHONY: test-plugin
test-plugin: build bin/kubebuilder ## Test the plugin with the real Kubebuilder CLI, and the patches on its source
	$(GO_TEST) -count=1 -p 1 -tags kubebuilder -run '^TestRealKubebuilder' ./scaffold-ssa/cli ./scaffold-ssa/internal/kubebuilder/upstream

.PHONY: lint
lint: bin/golangci-lint bin/actionlint ## Run go vet, golangci-lint and actionlint
	go vet -tags e2e,kubebuilder ./...
	go -C test/e2e vet -tags e2e ./...
	bin/golangci-lint run ./...
	cd test/e2e && ../../bin/golangci-lint run ./...
	hack/kube-controllers.sh go vet ./...
	hack/kube-controllers.sh '$(CURDIR)/bin/golangci-lint' run ./...
	bin/actionlint .github/workflows/*.yml docs/recipes/*.yml

.PHONY: vet-targets
vet-targets: ## Type-check this module's code for every release target, without building their dependencies
	go run ./hack/targets $(TARGETS)

.PHONY: bench
bench: build bin/controller-gen ## Measure against doing it by hand (needs KUBEBUILDER_ASSETS; add folders with PROJECTS=…)
	go run ./scaffold-ssa/internal/dev/bench $(BENCHFLAGS) $(PROJECTS)

STUDY := bin/scaffold-ssa study testdata/project-v4 --next-steps --controller-gen v0.18.0,v0.19.0,$(KUBEBUILDERS_CONTROLLER_GEN)

# A study that fails is a result too, so only exit status 2 stops these.
.PHONY: report
report: build ## Run the study, and write REPORT.md and its comment (OPERATORS, KUBEBUILDER, REHEARSE: see docs/upstream.md)
	mkdir -p out
	$(STUDY) --format json --output out/study.json || test $$? = 1
	go run ./scaffold-ssa/internal/dev/publish -command '$(STUDY)' -operators "$$OPERATORS" -kubebuilder "$$KUBEBUILDER" \
		$(if $(REHEARSE),-rehearse) out/study.json

.PHONY: verify-report
verify-report: build ## Fail if a new run does not support a sentence or figure of REPORT.md
	mkdir -p out
	$(STUDY) --format json --output out/study.json || test $$? = 1
	go run ./scaffold-ssa/internal/dev/publish -command '$(STUDY)' -verify out/study.json

# Through the environment, so that the shell never reads the value as code.
.PHONY: post-report
post-report: ## Post the comment on ISSUE=owner/repo#N, or update the earlier one
	hack/post-report.sh "$$ISSUE" docs/evidence/comment.md

TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: dist
dist: ## Write release archives and checksums to dist/
	hack/dist.sh $(TARGETS)

.PHONY: tools
tools: build bin/golangci-lint bin/actionlint bin/kubebuilder tools-e2e ## Fetch all that the other targets need, so that they run offline
	go mod download
	go run ./scaffold-ssa/internal/dev/generators v0.18.0 v0.19.0 $(KUBEBUILDERS_CONTROLLER_GEN)

bin/golangci-lint:
	GOBIN='$(CURDIR)/bin' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

bin/kubebuilder:
	GOBIN='$(CURDIR)/bin' go install sigs.k8s.io/kubebuilder/v4@$(KUBEBUILDER_VERSION)

bin/controller-gen:
	GOBIN='$(CURDIR)/bin' go install sigs.k8s.io/controller-tools/cmd/controller-gen@$(CONTROLLER_GEN_VERSION)

bin/kustomize:
	GOBIN='$(CURDIR)/bin' go install sigs.k8s.io/kustomize/kustomize/v5@$(KUSTOMIZE_VERSION)

bin/actionlint:
	GOBIN='$(CURDIR)/bin' go install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT_VERSION)

include hack/*.mk
