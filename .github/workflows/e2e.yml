name: e2e

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - run: make lint test

  e2e:
    # The runner has Docker and kubectl.
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - name: Install envtest's binaries
        run: |
          version=$(go list -m -f '{{.Version}}' sigs.k8s.io/controller-runtime)
          assets=$(go run "sigs.k8s.io/controller-runtime/tools/setup-envtest@$version" use -p path)
          echo "KUBEBUILDER_ASSETS=$assets" >>"$GITHUB_ENV"
      - run: make verify-sample
      - run: make test-backend-envtest test-backend-kind
      - run: make rehearse test-rehearse
      # First, so that the run on kind compares the reports of all three backends.
      - run: make test-e2e-envtest test-helpers
      - run: make test-e2e-ssa
      - name: Keep the cluster logs and the JUnit files
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: e2e
          path: out/e2e
