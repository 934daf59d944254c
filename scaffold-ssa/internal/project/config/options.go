package config

import (
	"regexp"
	"strings"
)

// The generators that a project can use.
const (
	CodeGenerator = "applyconfiguration-gen"
	ControllerGen = "controller-gen"
)

// Options are the choices made for a migration. The tool's block in the Makefile records them,
// so that check and later migrations use the same ones.
type Options struct {
	// Generator is ControllerGen, or empty for CodeGenerator.
	Generator    string   `json:"generator,omitempty"`
	OutputDir    string   `json:"outputDir,omitempty"`
	Extract      bool     `json:"extract,omitempty"`
	SkipKinds    []string `json:"skipKinds,omitempty"`
	SkipPackages []string `json:"skipPackages,omitempty"`
	// CompleteBuilders lets a migration change the types and import paths of builders that exist.
	CompleteBuilders bool `json:"completeBuilders,omitempty"`
	// Helpers copies the package of helpers for converting controllers into the project.
	Helpers bool `json:"helpers,omitempty"`
}

// SetGenerator chooses a generator by name. The default is stored as "", so the Makefile does not record it.
func (o *Options) SetGenerator(name string) {
	o.Generator = name
	if name == CodeGenerator {
		o.Generator = ""
	}
}

var needsNoQuotes = regexp.MustCompile(`^[\w./+=-]+$`)

// Command returns the shell command that migrates a project with these options.
func (o Options) Command() string {
	words := []string{"scaffold-ssa", "migrate"}
	add := func(flag string, values ...string) {
		for _, value := range values {
			switch {
			case value == "":
			case needsNoQuotes.MatchString(value):
				words = append(words, flag, value)
			default:
				words = append(words, flag, "'"+strings.ReplaceAll(value, "'", `'\''`)+"'")
			}
		}
	}
	add("--generator", o.Generator)
	add("--output-dir", o.OutputDir)
	if o.Extract {
		words = append(words, "--extract")
	}
	if o.CompleteBuilders {
		words = append(words, "--complete-builders")
	}
	if o.Helpers {
		words = append(words, "--helpers")
	}
	add("--skip-package", o.SkipPackages...)
	add("--skip-kind", o.SkipKinds...)
	return strings.Join(words, " ")
}

// Override changes the options that a project has recorded, as flags on the command line do. It may be nil.
type Override func(*Options)
