package apiserver

import "testing"

const (
	dockerScript = "echo Docker version 28.0.0"
	podmanScript = "echo podman version 5.0.0"
)

func TestKindNamesAMissingEngine(t *testing.T) {
	stopped := `[ "$1" = -v ] || { echo no daemon >&2; exit 1; }; ` + dockerScript
	for name, tc := range map[string]struct {
		provider string
		path     map[string]string
		want     []string
	}{
		"none":               {want: []string{"install Docker or Podman"}},
		"not the chosen one": {"podman", map[string]string{"docker": dockerScript}, []string{"podman, which is not on the PATH"}},
		"unknown":            {"lxc", map[string]string{"docker": dockerScript}, []string{`"lxc"`, "docker or podman"}},
		"stopped":            {"", map[string]string{"docker": stopped, "podman": podmanScript}, []string{"docker is installed but does not answer", "no daemon"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("KIND_EXPERIMENTAL_PROVIDER", tc.provider)
			t.Setenv("PATH", scriptDir(t, tc.path))
			wantStartError(t, Kind, tc.want...)
		})
	}
}

func TestKindPicksAnEngine(t *testing.T) {
	both := map[string]string{"docker": dockerScript, "podman": podmanScript}
	for name, tc := range map[string]struct {
		provider string
		path     map[string]string
		want     engine
	}{
		"Docker first":         {"", both, docker},
		"the chosen one":       {"podman", both, podman},
		"Podman called docker": {"", map[string]string{"docker": podmanScript, "podman": podmanScript}, podman},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("KIND_EXPERIMENTAL_PROVIDER", tc.provider)
			t.Setenv("PATH", scriptDir(t, tc.path))
			if got, err := findEngine(t.Context()); got != tc.want || err != nil {
				t.Errorf("got %q (error: %v), want %q", got, err, tc.want)
			}
		})
	}
}
