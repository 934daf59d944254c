# The sample projects and the end-to-end suite: see docs/e2e.md.

# A Ginkgo label filter, such as LABELS='apply || upgrade'.
LABELS ?=

.PHONY: test-e2e-ssa
test-e2e-ssa: build bin/controller-gen bin/kustomize ## Run the e2e suite on a new kind cluster (needs Docker or Podman, and kubectl)
	hack/e2e.sh kind '$(LABELS)'

.PHONY: test-e2e-envtest
test-e2e-envtest: build bin/controller-gen ## Run the e2e specs that need no node on envtest (needs KUBEBUILDER_ASSETS)
	hack/e2e.sh envtest '$(LABELS)'

.PHONY: test-backend-kind
test-backend-kind: ## Test that the kind backend starts, stops and cleans up
	go test -tags e2e -count=1 -run '^TestRealKind' ./apiserver

.PHONY: test-backend-envtest
test-backend-envtest: ## Test that the envtest backend starts, stops and cleans up
	go test -tags e2e -count=1 -run '^TestRealEnvtest' ./apiserver

.PHONY: rehearse
rehearse: build ## Rehearse the sample's converted controller against its classic one (needs envtest's binaries)
	hack/rehearse.sh

.PHONY: test-rehearse
test-rehearse: ## Test that a rehearsal finds each seeded fault, and leaves nothing behind (needs KUBEBUILDER_ASSETS)
	$(GO_TEST) -tags e2e -count=1 -run '^TestReal(Rehears|Controller)' ./scaffold-ssa/internal/rehearse/... ./scaffold-ssa/cli

.PHONY: test-upgrades
test-upgrades: bin/controller-gen ## Rehearse the public bug reports, and each fault of the first helpers; takes 20 minutes (needs KUBEBUILDER_ASSETS)
	$(GO_TEST) -tags e2e -count=1 -timeout 0 -p 1 -run '^TestReal(Upgrades|HelperFaults)' ./scaffold-ssa/internal/pipeline ./scaffold-ssa/internal/rehearse

export PROJECT ?= testdata/project-v4

.PHONY: mutants
mutants: build ## Count the seeded faults that rehearse finds; takes hours (PROJECT=folder MUTATEFLAGS='-count 40 -seed 1')
	go run ./scaffold-ssa/internal/dev/mutate $(MUTATEFLAGS) "$$PROJECT"

HISTORIES ?= 300
OBJECTS ?= 25

.PHONY: test-helpers
test-helpers: ## Hold the helpers to the classic calls, and run the guide's snippets (HISTORIES=300 OBJECTS=25 SEED=1; needs KUBEBUILDER_ASSETS)
	$(GO_TEST) -tags e2e -count=1 -timeout 0 ./scaffold-ssa/internal/controllers/helpers/contract -histories $(HISTORIES) -seed $(SEED)
	$(GO_TEST) -tags e2e -count=1 -run '^TestRealGuide' ./scaffold-ssa/internal/controllers/helpers
	cd test/e2e && $(GO_TEST) -tags e2e -count=1 ./helpers -objects $(OBJECTS) -seed $(SEED)

.PHONY: sample
sample: build bin/controller-gen ## Remake testdata/project-v4-ssa with the tool
	hack/sample.sh ssa

.PHONY: sample-classic
sample-classic: bin/kubebuilder bin/controller-gen ## Scaffold testdata/project-v4 again (needs the network)
	hack/sample.sh classic

.PHONY: verify-sample
verify-sample: build bin/controller-gen ## Fail if testdata/project-v4-ssa is not what the tool makes
	hack/sample.sh verify

SAMPLE_KUBERNETES = $(shell go -C testdata/project-v4 list -m -f '{{.Version}}' k8s.io/client-go)

# The generator is installed for the modules that this leaves in the cache: each
# migrated copy installs its own from there. The tool reads client-go's source from
# outside any module, where go has no go.sum and asks the checksum database once.
.PHONY: tools-e2e
tools-e2e: bin/controller-gen bin/kustomize ## Fetch all that the e2e suite needs to run offline
	go -C testdata/project-v4 mod download
	go -C testdata/project-v4-ssa mod download
	for old in scaffold-ssa/internal/controllers/helpers/testdata/v*; do go -C "$$old" mod download || exit; done
	go -C test/e2e list -tags e2e -test -deps ./... >/dev/null
	GOBIN='$(CURDIR)/bin/e2e' go install k8s.io/code-generator/cmd/applyconfiguration-gen@$(SAMPLE_KUBERNETES)
	go -C / mod download k8s.io/client-go@$(SAMPLE_KUBERNETES)
