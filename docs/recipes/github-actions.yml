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
          fetch-depth: 0 # --against needs the base commit
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - run: go install github.com/scaffold-ssa/scaffold-ssa@latest
      - run: scaffold-ssa check --against "$BASE" --format json --output "$RUNNER_TEMP/ssa.json"
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
      - id: render
        if: ${{ !cancelled() }}
        run: |
          scaffold-ssa report "$RUNNER_TEMP/ssa.json" --format comment >> "$GITHUB_STEP_SUMMARY"
          scaffold-ssa report "$RUNNER_TEMP/ssa.json" --format sarif --output ssa.sarif
      - if: ${{ !cancelled() && steps.render.outcome == 'success' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ssa.sarif
  rehearse:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false # the project's manager runs in this job
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - run: go install github.com/scaffold-ssa/scaffold-ssa@latest
      # It downloads envtest's binaries by itself.
      - run: scaffold-ssa rehearse --against "$BASE" --format comment >> "$GITHUB_STEP_SUMMARY"
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
