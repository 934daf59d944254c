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
    # Each package's comment says what it must not know. Its rule here allows the packages
    # of this module that it may import; the first rule only gives those their short names.
    depguard:
      rules:
        names:
          files: [no file]
          allow:
            - &apiserver github.com/scaffold-ssa/scaffold-ssa/apiserver$
            - &baseline github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/baseline$
            - &calls github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/calls$
            - &celrule github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/celrule$
            - &change github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change$
            - &check github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/check$
            - &cluster github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/cluster$
            - &compat github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/compat$
            - &compile github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/compile$
            - &config github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/config$
            - &crdschema github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema$
            - &fault github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fault$
            - &flow github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/flow$
            - &generate github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/generate$
            - &gomod github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gomod$
            - &gosource github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gosource$
            - &gotool github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool$
            - &gotypes github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotypes$
            - &helpers github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/helpers$
            - &jsonobj github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/jsonobj$
            - &launch github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool/launch$
            - &lint github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/lint$
            - &makefile github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/makefile$
            - &manifests github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/manifests$
            - &migrate github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/migrate$
            - &outline github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/outline$
            - &pipeline github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline$
            - &probe github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/probe$
            - &progress github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/progress$
            - &project github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project$
            - &prove github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/prove$
            - &rbac github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rbac$
            - &rehearse github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse$
            - &assets github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/assets$
            - &audit github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/audit$
            - &deploy github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy$
            - &judge github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge$
            - &manager github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager$
            - &wire github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire$
            - &recording github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording$
            - &scenario github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/scenario$
            - &state github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state$
            - &relpath github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/relpath$
            - &replay github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/replay$
            - &report github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report$
            - &render github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render$
            - &revision github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/revision$
            - &rewrite github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rewrite$
            - &secret github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/secret$
            - &supervise github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool/supervise$
            - &shipped github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/shipped$
            - &snapshot github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snapshot$
            - &snippet github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snippet$
            - &specimen github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/specimen$
            - &study github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/study$
            - &trial github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/study/trial$
            - &typecheck github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/typecheck$
            - &upstream github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/upstream$
            - &workspace github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/workspace$
            - &writes github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/writes$
          deny: &ours
            - pkg: github.com/scaffold-ssa/scaffold-ssa/
              desc: see the package's comment, and docs/architecture.md
        files-and-programs:
          files:
            - "**/scaffold-ssa/internal/**"
            - "!$test"
            - "!**/internal/cmd/*/*.go"
            - "!**/internal/fixture/*.go"
            - "!**/internal/generate/target/*.go"
            - "!**/internal/gotool/**"
            - "!**/internal/outline/*.go"
            - "!**/internal/probe/program/*.go"
            - "!**/internal/rehearse/assets/*.go"
            - "!**/internal/rehearse/audit/*.go"
            - "!**/internal/rehearse/manager/**"
            - "!**/internal/upstream/*.go"
            - "!**/internal/workspace/*.go"
          deny:
            - pkg: os
              desc: a step reaches files and programs through its workspace
        leaves:
          files:
            - "**/internal/change/*.go"
            - "**/internal/crdschema/*.go"
            - "**/internal/generate/target/*.go"
            - "**/internal/gotool/launch/*.go"
            - "**/internal/gotypes/*.go"
            - "**/internal/helpers/ssa/*.go"
            - "**/internal/probe/program/*.go"
            - "**/internal/progress/*.go"
            - "**/internal/rehearse/manager/observer/wire/*.go"
            - "**/internal/relpath/*.go"
            - "**/internal/secret/**"
            - "**/internal/gotool/supervise/*.go"
            - "**/internal/report/*.go"
            - "**/internal/upstream/*.go"
            - "**/apiserver/*.go"
            - "!$test"
          deny: *ours
        cli:
          files: ["**/cli/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*apiserver, *change, *config, *generate, *gotool, *manifests, *pipeline, *render, *report,
            *upstream]
        baseline:
          files: ["**/internal/baseline/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*change, *gosource, *report]
        calls:
          files: ["**/internal/calls/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*flow, *gomod, *gosource, *gotypes, *project, *report, *typecheck]
        celrule:
          files: ["**/internal/celrule/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*crdschema]
        check:
          files: ["**/internal/check/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*config, *report, *snapshot]
        cluster:
          files: ["**/internal/cluster/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*crdschema, *jsonobj]
        compat:
          files: ["**/internal/compat/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*celrule, *check, *crdschema, *gotypes, *jsonobj, *project, *relpath, *report, *revision, *snapshot,
            *typecheck]
        compile:
          files: ["**/internal/compile/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*change, *check, *gomod, *gosource, *gotool, *project, *report, *snapshot, *workspace]
        config:
          files: ["**/internal/config/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*relpath, *report]
        fault:
          files: ["**/internal/fault/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*crdschema, *project, *report]
        fixture:
          files: ["**/internal/fixture/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*gotool, *report]
        flow:
          files: ["**/internal/flow/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*gotypes]
        generate:
          files: ["**/internal/generate/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*change, *config, *crdschema, *fault, *gomod, *gosource, *gotool, *gotypes, *makefile, *outline,
            *project, *relpath, *report, *workspace]
        gomod:
          files: ["**/internal/gomod/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*relpath, *report]
        gosource:
          files: ["**/internal/gosource/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*change, *gomod, *report]
        gotool:
          files: ["**/internal/gotool/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*launch]
        helpers:
          files: ["**/internal/helpers/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*change, *gomod, *gosource, *report]
        jsonobj:
          files: ["**/internal/jsonobj/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*crdschema, *report, *secret]
        lint:
          files: ["**/internal/lint/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*calls, *change, *check, *crdschema, *flow, *gomod, *gosource, *gotypes, *project, *rbac, *report,
            *snapshot, *writes]
        makefile:
          files: ["**/internal/makefile/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*change, *config, *report]
        manifests:
          files: ["**/internal/manifests/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*crdschema, *gomod, *gotypes, *makefile, *project, *report, *workspace]
        migrate:
          files: ["**/internal/migrate/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*change, *config, *gomod, *gosource, *gotypes, *project, *relpath, *report]
        outline:
          files: ["**/internal/outline/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*gotool]
        pipeline:
          files: ["**/internal/pipeline/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*apiserver, *assets, *baseline, *calls, *change, *check, *cluster, *compat, *compile, *config,
            *crdschema, *deploy, *fault, *generate, *gomod, *gosource, *judge, *lint, *manager, *manifests, *probe,
            *progress, *project, *prove, *rbac, *rehearse, *replay, *report, *revision, *rewrite, *scenario, *snapshot,
            *snippet, *specimen, *study, *trial, *workspace, *writes]
        probe:
          files: ["**/internal/probe/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*crdschema, *gomod, *gosource, *gotool, *jsonobj, *project, *relpath, *workspace]
        project:
          files: ["**/internal/project/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*config, *crdschema, *gomod, *gosource, *gotypes, *makefile, *relpath, *report, *typecheck,
            *workspace]
        prove:
          files: ["**/internal/prove/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*check, *cluster, *crdschema, *fault, *gotypes, *jsonobj, *probe, *project, *report, *snapshot,
            *specimen]
        rbac:
          files: ["**/internal/rbac/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*jsonobj, *project, *report]
        rehearse:
          files: ["**/internal/rehearse/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*calls, *cluster, *config, *crdschema, *deploy, *gosource, *helpers, *jsonobj, *judge, *manager,
            *progress, *recording, *report, *scenario, *secret, *specimen, *typecheck, *workspace]
        rehearse-assets:
          files: ["**/internal/rehearse/assets/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*report]
        rehearse-audit:
          files: ["**/internal/rehearse/audit/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*jsonobj]
        rehearse-deploy:
          files: ["**/internal/rehearse/deploy/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*change, *config, *crdschema, *jsonobj, *report, *shipped, *workspace]
        rehearse-judge:
          files: ["**/internal/rehearse/judge/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*check, *config, *jsonobj, *recording, *report, *secret, *state]
        rehearse-manager:
          files: ["**/internal/rehearse/manager/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*change, *config, *gomod, *gosource, *gotool, *relpath, *report, *supervise, *wire, *workspace]
        rehearse-observer:
          files: ["**/internal/rehearse/manager/observer/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*wire]
        rehearse-recording:
          files: ["**/internal/rehearse/recording/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*crdschema, *jsonobj, *report, *state]
        rehearse-scenario:
          files: ["**/internal/rehearse/scenario/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*apiserver, *audit, *cluster, *crdschema, *deploy, *gotool, *jsonobj, *manager, *recording, *report,
            *state, *wire]
        rehearse-state:
          files: ["**/internal/rehearse/state/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*jsonobj, *report]
        replay:
          files: ["**/internal/replay/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*celrule, *check, *cluster, *config, *crdschema, *jsonobj, *report, *revision, *specimen]
        render:
          files: ["**/internal/report/render/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*report, *study]
        revision:
          files: ["**/internal/revision/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*crdschema, *gotypes, *project, *report, *shipped, *snapshot]
        rewrite:
          files: ["**/internal/rewrite/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*change, *check, *generate, *gosource, *helpers, *makefile, *migrate, *project, *relpath, *report,
            *snapshot, *workspace]
        shipped:
          files: ["**/internal/shipped/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*change, *crdschema, *jsonobj, *relpath, *report, *secret]
        snapshot:
          files: ["**/internal/snapshot/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*calls, *change, *gomod, *gosource, *gotool, *helpers, *manifests, *project, *relpath, *report,
            *shipped, *typecheck, *workspace]
        snippet:
          files: ["**/internal/snippet/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*crdschema, *gomod, *gotypes, *project, *report]
        specimen:
          files: ["**/internal/specimen/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*celrule, *cluster, *config, *crdschema, *gotypes, *jsonobj, *project, *report, *workspace]
        study:
          files: ["**/internal/study/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*gotool, *report]
        trial:
          files: ["**/internal/study/trial/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*change, *compat, *config, *generate, *gomod, *gosource, *gotool, *jsonobj, *migrate, *probe,
            *progress, *project, *prove, *relpath, *report, *rewrite, *snapshot, *specimen, *study,
            *workspace]
        typecheck:
          files: ["**/internal/typecheck/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*gomod, *gotool, *relpath, *report, *workspace]
        workspace:
          files: ["**/internal/workspace/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*change, *gomod, *gotool, *report]
        writes:
          files: ["**/internal/writes/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*calls, *flow, *gotypes, *rbac, *report]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
