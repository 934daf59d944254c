package upstream

import "fmt"

// Where Kubebuilder keeps what the patches touch.
const (
	pluginsDir   = "pkg/plugins/golang"
	scaffoldsDir = pluginsDir + "/v4/scaffolds"
	apiDir       = scaffoldsDir + "/internal/templates/api"
	e2eDir       = "test/e2e"

	apiScaffolderFile  = scaffoldsDir + "/api.go"
	initScaffolderFile = scaffoldsDir + "/init.go"
	makefileFile       = scaffoldsDir + "/internal/templates/makefile.go"
	groupFile          = apiDir + "/group.go"
	typesFile          = apiDir + "/types.go"

	// The deploy-image plugin overwrites go/v4's types file with its own.
	deployImageTypesFile = pluginsDir + "/deploy-image/v1alpha1/scaffolds/internal/templates/api/types.go"
)

// knownReleases are the releases that the patches are known to fit. v4.9.0 is the first whose
// projects have Client.Apply. A later commit works too if its layout is the same.
const knownReleases = "v4.9.0 to v4.16.0"

// unrecognised returns the error for a checkout that is not laid out as expected.
// Guessing would give a patch that applies and does the wrong thing.
func unrecognised(file, expected string) error {
	return fmt.Errorf("%s: layout not recognised: expected %s\n"+
		"  check out a Kubebuilder release from %s, make the patches there and rebase them",
		file, expected, knownReleases)
}
