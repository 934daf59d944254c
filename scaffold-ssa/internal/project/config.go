package project

import (
	"errors"
	"io/fs"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// ConfigFile is the optional file in which a project speaks to the tool.
const ConfigFile = ".scaffold-ssa.yaml"

// Config is the content of ConfigFile.
type Config struct {
	Accept []Accept `json:"accept"`
	// Samples are files and folders with valid objects, besides config/samples.
	Samples []string `json:"samples"`
	// External maps "import/path.Type" to the package that has its builder.
	External map[string]string `json:"external"`
}

// Accept is a decision to live with findings of one rule. File and Field narrow it.
type Accept struct {
	Rule   string `json:"rule"`
	File   string `json:"file"`
	Field  string `json:"field"`
	Reason string `json:"reason"`
}

// Covers reports whether the entry accepts a finding.
func (a Accept) Covers(f report.Finding) bool {
	return a.Rule == f.Rule && (a.File == "" || Within(f.File, a.File)) && (a.Field == "" || a.Field == f.Field)
}

// The generators that a project can use.
const (
	CodeGenerator = "applyconfiguration-gen"
	ControllerGen = "controller-gen"
)

// Options are the choices of a migration. The Makefile's block records them, so
// that later runs and check agree with the first.
type Options struct {
	// Generator is ControllerGen, or empty for CodeGenerator.
	Generator    string   `json:"generator,omitempty"`
	OutputDir    string   `json:"outputDir,omitempty"`
	Extract      bool     `json:"extract,omitempty"`
	SkipKinds    []string `json:"skipKinds,omitempty"`
	SkipPackages []string `json:"skipPackages,omitempty"`
}

func (p *Project) readConfig() error {
	at := report.Position{File: ConfigFile}
	data, err := p.ReadFile(ConfigFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = yaml.UnmarshalStrict(data, &p.Config)
	}
	if err != nil {
		return at.Errorf("the file takes accept (rule, reason, file, field), samples and external", "%v", err)
	}
	for i, a := range p.Config.Accept {
		switch {
		case !report.KnownRule(a.Rule):
			return at.Errorf("use the name that the report gives in brackets", "accept entry %d: no rule is named %q", i+1, a.Rule)
		case strings.TrimSpace(a.Reason) == "":
			return at.Errorf("say in reason why the project can live with it", "accept entry %d (%s) has no reason", i+1, a.Rule)
		}
	}
	return nil
}
