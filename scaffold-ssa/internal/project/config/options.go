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

// Options are the choices of a migration. The Makefile's block records them, so
// that later runs and check agree with the first.
type Options struct {
	// Generator is ControllerGen, or empty for CodeGenerator.
	Generator    string   `json:"generator,omitempty"`
	OutputDir    string   `json:"outputDir,omitempty"`
	Extract      bool     `json:"extract,omitempty"`
	SkipKinds    []string `json:"skipKinds,omitempty"`
	SkipPackages []string `json:"skipPackages,omitempty"`
	// CompleteBuilders lets a migration change the types and import paths of builders that exist.
	CompleteBuilders bool `json:"completeBuilders,omitempty"`
	// Helpers gives the project a package for converting its controllers.
	Helpers bool `json:"helpers,omitempty"`
}

// SetGenerator chooses a generator by its name. The default is not recorded.
func (o *Options) SetGenerator(name string) {
	o.Generator = name
	if name == CodeGenerator {
		o.Generator = ""
	}
}

var plainWord = regexp.MustCompile(`^[\w./+=-]+$`)

// Command is the command line that migrates a project with these options.
func (o Options) Command() string {
	words := []string{"scaffold-ssa", "migrate"}
	add := func(flag string, values ...string) {
		for _, value := range values {
			switch {
			case value == "":
			case plainWord.MatchString(value):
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

// Override changes the options that a project has recorded. It may be nil.
type Override func(*Options)
