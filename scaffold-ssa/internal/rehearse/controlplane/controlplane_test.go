package controlplane

import (
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

func requirements(t *testing.T, dir, name string) map[string]string {
	file, err := modfile.Parse(name, []byte(fixture.Read(t, dir, name)), nil)
	fixture.Must(t, err)
	versions := map[string]string{}
	for _, required := range file.Require {
		versions[required.Mod.Path] = required.Mod.Version
	}
	return versions
}

// With another version of any library, the first build would compile all that depends on it a second time.
func TestTheProgramSharesTheToolsLibraries(t *testing.T) {
	ofTool, ofProgram := requirements(t, fixture.Repository(), "go.mod"), requirements(t, "_program", "go.mod.txt")
	for module, version := range ofProgram {
		if other := ofTool[module]; other != "" && other != version {
			t.Errorf("%s is %s in the tool and %s in the program; see CONTRIBUTING.md", module, other, version)
		}
	}
	const kubernetes = "k8s.io/kubernetes"
	if want := "v1" + ofTool["k8s.io/api"][len("v0"):]; ofProgram[kubernetes] != want || ofTool[kubernetes] != "" {
		t.Errorf("want %s %s in the program alone", kubernetes, want)
	}
}
