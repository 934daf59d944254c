package apiserver

import "testing"

// Stand-ins for the engines' commands. A stopped Docker still tells its version.
const (
	dockerScript        = "echo Docker version 28.0.0"
	podmanScript        = "echo podman version 5.0.0"
	stoppedDockerScript = `[ "$1" = -v ] || { echo no daemon >&2; exit 1; }; ` + dockerScript
)

func TestKindNamesAMissingEngine(t *testing.T) {
	for name, tc := range map[string]struct {
		provider string
		onPath   scripts
		want     []string
	}{
		"none": {
			want: []string{"install Docker or Podman"},
		},
		"not the chosen one": {
			provider: "podman",
			onPath:   scripts{"docker": dockerScript},
			want:     []string{"podman, which is not on the PATH"},
		},
		"unknown": {
			provider: "lxc",
			onPath:   scripts{"docker": dockerScript},
			want:     []string{`"lxc"`, "docker or podman"},
		},
		"stopped": {
			onPath: scripts{"docker": stoppedDockerScript, "podman": podmanScript},
			want:   []string{"docker is installed but does not answer", "no daemon"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("KIND_EXPERIMENTAL_PROVIDER", tc.provider)
			t.Setenv("PATH", scriptDir(t, tc.onPath))
			wantStartError(t, Kind, tc.want...)
		})
	}
}

func TestKindPicksAnEngine(t *testing.T) {
	both := scripts{"docker": dockerScript, "podman": podmanScript}
	for name, tc := range map[string]struct {
		provider string
		onPath   scripts
		want     engine
	}{
		"Docker first":         {onPath: both, want: docker},
		"the chosen one":       {provider: "podman", onPath: both, want: podman},
		"Podman called docker": {onPath: scripts{"docker": podmanScript, "podman": podmanScript}, want: podman},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("KIND_EXPERIMENTAL_PROVIDER", tc.provider)
			t.Setenv("PATH", scriptDir(t, tc.onPath))
			got, err := findEngine(t.Context())
			if got != tc.want || err != nil {
				t.Errorf("got %q (error: %v), want %q", got, err, tc.want)
			}
		})
	}
}
