package config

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

// SetGenerator chooses a generator by its name. The default is not recorded.
func (o *Options) SetGenerator(name string) {
	o.Generator = name
	if name == CodeGenerator {
		o.Generator = ""
	}
}

// Override changes the options that a project has recorded. It may be nil.
type Override func(*Options)
