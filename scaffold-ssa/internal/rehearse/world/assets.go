package world

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// indexVariable may name a mirror of envtest's list of releases.
const indexVariable = "SCAFFOLD_SSA_ENVTEST_INDEX"

// FindAssets returns the folder of envtest's etcd and kube-apiserver: KUBEBUILDER_ASSETS, the newest in the
// project's bin/k8s, or the newest in setup-envtest's store. If there is none, it downloads one into that store.
func FindAssets(ctx context.Context, project string) (string, error) {
	if named := os.Getenv("KUBEBUILDER_ASSETS"); named != "" {
		return named, nil
	}
	store, err := envtest.SetupEnvtestDefaultBinaryAssetsDirectory()
	if dir := cmp.Or(newest(filepath.Join(project, "bin", "k8s")), newest(store)); dir != "" {
		return dir, nil
	}
	if err == nil {
		err = download(ctx, store)
	}
	if err != nil && ctx.Err() == nil {
		const text = "rehearse needs envtest's etcd and kube-apiserver: run make setup-envtest in the project, " +
			"or set KUBEBUILDER_ASSETS to their folder (the download failed: %s)"
		return "", fmt.Errorf(text, report.Clip(strings.Join(strings.Fields(err.Error()), " "), 200))
	}
	return newest(store), err
}

// newest returns the newest of the folders, such as 1.34.1-linux-amd64, that has both programs, or "".
func newest(store string) string {
	entries, _ := os.ReadDir(store) // most projects have none
	var versions []string
	platform := "-" + runtime.GOOS + "-" + runtime.GOARCH
	for _, entry := range entries {
		version, isOurs := strings.CutSuffix(entry.Name(), platform)
		_, noEtcd := exec.LookPath(filepath.Join(store, entry.Name(), "etcd"))
		_, noServer := exec.LookPath(filepath.Join(store, entry.Name(), "kube-apiserver"))
		if isOurs && noEtcd == nil && noServer == nil {
			versions = append(versions, version)
		}
	}
	if len(versions) == 0 {
		return ""
	}
	latest := slices.MaxFunc(versions, func(a, b string) int { return semver.Compare("v"+a, "v"+b) })
	return filepath.Join(store, latest+platform)
}

// download unpacks into a temporary folder first, so that the store never has half of a program.
func download(ctx context.Context, store string) error {
	if err := os.MkdirAll(store, 0o755); err != nil {
		return err
	}
	aside, err := os.MkdirTemp(store, ".download-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(aside) }() // nothing reads what may be left

	// envtest downloads only as a part of its start. An etcd that only prints its version ends the start there.
	etcd := &envtest.Etcd{DataDir: aside}
	etcd.Configure().Enable("version")
	env := &envtest.Environment{
		UseExistingCluster:           new(false),
		DownloadBinaryAssets:         true,
		DownloadBinaryAssetsIndexURL: os.Getenv(indexVariable),
		BinaryAssetsDirectory:        aside,
		ControlPlane:                 envtest.ControlPlane{Etcd: etcd},
	}
	ended := make(chan error, 1)
	go func() {
		_, err := env.Start()
		ended <- err
	}()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case err = <-ended:
	}
	dir := newest(aside)
	if etcd.Path == "" || dir == "" {
		return cmp.Or(err, errors.New("the archive lacks them"))
	}
	err = os.Rename(dir, filepath.Join(store, filepath.Base(dir)))
	if newest(store) != "" {
		return nil // another run may have been quicker
	}
	return err
}
