version: "2"
run:
  build-tags: [e2e, kubebuilder]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, misspell, nilerr, nolintlint, unconvert, unparam, wastedassign]
  settings:
    errorlint:
      # %v keeps a cause's text, where it is no part of the error's meaning.
      errorf: false
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
