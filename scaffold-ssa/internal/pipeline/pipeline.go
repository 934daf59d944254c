// Package pipeline has the commands. Each is one list of steps, which passes what a step has made on to
// the later ones. The package must not know flags or output formats. To follow a run, start in migrate.go.
package pipeline

import (
	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

// NoBackend leaves out the checks that need a server.
const NoBackend apiserver.Backend = "none"

// Options are those that every command has.
type Options struct {
	Dir     string
	Backend apiserver.Backend
	// Strict counts a warning or an incomplete verdict as a failure.
	Strict bool
	// Samples are files and folders with valid objects.
	Samples  []string
	Override config.Override
	Progress report.Progress
	// Notify gets the lines of progress that belong to no step. It may be nil.
	Notify func(line string)
}

// Outcome is what a command has found, and the change that goes with it. What is wrong with the project
// is in the report. A command returns an error only if it could not do its job.
type Outcome struct {
	Report  *report.Report
	Changes change.Set

	// allBuilt says that every package could be loaded and vetted.
	allBuilt bool
}
