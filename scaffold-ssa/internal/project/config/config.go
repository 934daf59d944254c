// Package config reads a project's settings: the file .scaffold-ssa.yaml, and the options of
// its migration. It must not know the project's source, or what any rule looks for.
package config

import "github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"

// File is the name of the optional config file.
const File = ".scaffold-ssa.yaml"

// Files are the accepted names of the config file. If a project has both files, both are read.
var Files = []string{File, ".scaffold-ssa.yml"}

// Config is the content of File.
type Config struct {
	Accept []Accept
	// Rules overrides the severity of rules, by their names.
	Rules map[string]report.Severity
	// Samples are files and folders with valid objects, besides config/samples.
	Samples []string
	// External maps "import/path.Type" to the package that has its builder.
	External map[string]string
	Rehearse Rehearse
}
