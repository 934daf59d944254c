# Copy this to .github/workflows/ssa.yml.
name: Server-Side Apply
on: pull_request
permissions:
  actions: read # upload-sarif needs it in a private repository
  contents: read
  security-events: write
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # the pull request's merge commit and its parents
          persist-credentials: false # the project's code runs in this job
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - run: go install github.com/scaffold-ssa/scaffold-ssa@latest
      # HEAD^1 is the base branch as this pull request was merged into it.
      - run: scaffold-ssa check --against HEAD^1 --format json --output "$RUNNER_TEMP/ssa.json"
      - id: render
        if: ${{ !cancelled() }}
        run: |
          scaffold-ssa report "$RUNNER_TEMP/ssa.json" --format comment >> "$GITHUB_STEP_SUMMARY"
          scaffold-ssa report "$RUNNER_TEMP/ssa.json" --format sarif --output ssa.sarif
      - if: ${{ !cancelled() && steps.render.outcome == 'success' }}
        uses: github/codeql-action/upload-sarif@v4
        continue-on-error: true # a private repository may have no code scanning
        with:
          sarif_file: ssa.sarif
  rehearse:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - run: go install github.com/scaffold-ssa/scaffold-ssa@latest
      # It downloads envtest's binaries by itself.
      - run: scaffold-ssa rehearse --against HEAD^1 --expect-changes --format comment >> "$GITHUB_STEP_SUMMARY"
