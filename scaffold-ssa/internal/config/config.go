// Package config owns what a project says to the tool: the file
// .scaffold-ssa.yaml, and the options of its migration. It must not know the
// project's source, or what any rule looks for.
package config

import (
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// File is the optional file in which a project speaks to the tool.
const File = ".scaffold-ssa.yaml"

// Config is the content of File.
type Config struct {
	Accept []Accept `json:"accept"`
	// Samples are files and folders with valid objects, besides config/samples.
	Samples []string `json:"samples"`
	// External maps "import/path.Type" to the package that has its builder.
	External map[string]string `json:"external"`
}

// Parse reads the content of File.
func Parse(data []byte) (Config, error) {
	var c Config
	if err := yaml.UnmarshalStrict(data, &c); err != nil {
		return Config{}, Unreadable(err)
	}
	at := report.InFile(File)
	for i, entry := range c.Accept {
		if !report.IsRule(entry.Rule) {
			return Config{}, at.Problemf("accept entry %d: no rule is named %q", i+1, entry.Rule).
				Next("use the name that the report gives in brackets")
		}
		if strings.TrimSpace(entry.Reason) == "" {
			return Config{}, at.Problemf("accept entry %d (%s) has no reason", i+1, entry.Rule).
				Next("say in reason why the project can live with it")
		}
	}
	return c, nil
}

// Unreadable is the error for a File that cannot be read or decoded.
func Unreadable(cause error) error {
	return report.InFile(File).Problemf("%v", cause).
		Next("the file takes accept (rule, reason, file, field), samples and external")
}
