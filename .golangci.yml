version: "2"
run:
  build-tags: [e2e, kubebuilder]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, lll, misspell, nilerr, nolintlint, unconvert, unparam, wastedassign]
  settings:
    staticcheck:
      # finding.Position.String() says more than finding.String().
      checks: [all, -QF1008, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    errorlint:
      # %v keeps a cause's text, where it is no part of the error's meaning.
      errorf: false
    lll:
      line-length: 120
      tab-width: 4
    # Imports go down the three floors of docs/architecture.md. Tests may import any floor, and dev.
    depguard:
      rules:
        commands:
          files: ["**/scaffold-ssa/cli/**", "**/internal/pipeline/**", "!$test"]
          deny:
            - &dev {pkg: github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev, desc: dev is for this repository alone}
        jobs:
          files:
            - "**/internal/{builders,breaking,controllers,rehearse,lint,kubebuilder}/**"
            - "!$test"
            - "!**/*test/*.go"
          deny:
            - *dev
            - &cli {pkg: github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/cli, desc: imports go down}
            - &pipeline {pkg: github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline, desc: imports go down}
        ground:
          files: ["**/internal/{project,stage,kube,gocode,report}/**", "!$test", "!**/*test/*.go"]
          deny:
            - *dev
            - *cli
            - *pipeline
            - {pkg: github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders, desc: imports go down}
            - {pkg: github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking, desc: imports go down}
            - {pkg: github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers, desc: imports go down}
            - {pkg: github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse, desc: imports go down}
            - {pkg: github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/lint, desc: imports go down}
            - {pkg: github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kubebuilder, desc: imports go down}
        # These are compiled outside this module: in a user's project, or in the manager that is rehearsed.
        copied:
          files:
            - "**/builders/generate/target/*.go"
            - "**/builders/prove/probe/*.go"
            - "**/controllers/helpers/ssa/*.go"
            - "**/rehearse/manager/observer/**"
            - "!$test"
          list-mode: lax
          allow: [github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire]
          deny:
            - {pkg: github.com/scaffold-ssa/scaffold-ssa/, desc: this code is compiled outside the module}
        files-and-programs:
          files:
            - "**/scaffold-ssa/internal/**"
            - "!$test"
            - "!**/internal/{dev,stage}/**"
            - "!**/builders/generate/target/*.go"
            - "!**/builders/prove/probe/*.go"
            - "!**/kubebuilder/upstream/*.go"
            - "!**/rehearse/deploy/{chart,chart_links}.go"
            - "!**/rehearse/manager/**"
            - "!**/rehearse/service/*.go"
            - "!**/rehearse/world/{assets,audit}.go"
          deny:
            - {pkg: os, desc: a step reaches files and programs through its workspace}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
