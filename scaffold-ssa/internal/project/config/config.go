// Package config owns what a project says to the tool: the file
// .scaffold-ssa.yaml, and the options of its migration. It must not know the
// project's source, or what any rule looks for.
package config

import "github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"

// File is the optional file in which a project speaks to the tool.
const File = ".scaffold-ssa.yaml"

// Files are the names that it may have. A project that has both gets what both say.
var Files = []string{File, ".scaffold-ssa.yml"}

// Config is the content of File.
type Config struct {
	Accept []Accept
	// Rules holds the severity of those that are not to have their own.
	Rules map[string]report.Severity
	// Samples are files and folders with valid objects, besides config/samples.
	Samples []string
	// External maps "import/path.Type" to the package that has its builder.
	External map[string]string
	Rehearse Rehearse
}
