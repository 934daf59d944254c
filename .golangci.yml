version: "2"
run:
  build-tags: [e2e, kubebuilder]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, misspell, nilerr, nolintlint, unconvert, unparam, wastedassign]
  settings:
    staticcheck:
      # finding.Position.String() says more than finding.String().
      checks: [all, -QF1008, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    errorlint:
      # %v keeps a cause's text, where it is no part of the error's meaning.
      errorf: false
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
