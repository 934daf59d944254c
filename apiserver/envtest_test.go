package apiserver

import (
	"path/filepath"
	"testing"
)

func TestEnvtestNamesMissingBinaries(t *testing.T) {
	for name, tc := range map[string]struct{ assets, want string }{
		"no variable":       {"", "KUBEBUILDER_ASSETS is not set"},
		"no folder":         {filepath.Join(t.TempDir(), "gone"), "no executable etcd"},
		"no kube-apiserver": {scriptDir(t, scripts{"etcd": ""}), "no executable kube-apiserver"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("KUBEBUILDER_ASSETS", tc.assets)
			wantStartError(t, Envtest, tc.want, "setup-envtest")
		})
	}
}

func TestEnvtestShowsWhyABinaryFailed(t *testing.T) {
	failing := scripts{"etcd": "echo disk is full; exit 1", "kube-apiserver": "exit 1"}
	t.Setenv("KUBEBUILDER_ASSETS", scriptDir(t, failing))
	wantStartError(t, Envtest, "disk is full")
}
