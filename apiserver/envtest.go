package apiserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const installAssets = "install sigs.k8s.io/controller-runtime/tools/setup-envtest " +
	"and run `export KUBEBUILDER_ASSETS=$(setup-envtest use -p path)`"

// EnvtestOptions configures [StartEnvtest].
type EnvtestOptions struct {
	// Assets is the folder with etcd and kube-apiserver. Empty means KUBEBUILDER_ASSETS.
	Assets string
	// Flags are extra flags for kube-apiserver, keyed by name without the leading dashes.
	Flags map[string]string
	// AuditPolicy is an audit.k8s.io Policy in YAML. If it is set, the server writes [Server.AuditLog].
	AuditPolicy string
}

// StartEnvtest is [Start] for the [Envtest] backend, with options.
func StartEnvtest(ctx context.Context, options EnvtestOptions) (*Server, error) {
	assets := cmp.Or(options.Assets, os.Getenv("KUBEBUILDER_ASSETS"))
	etcd, err := findAsset(assets, "etcd")
	if err != nil {
		return nil, err
	}
	kubeAPIServer, err := findAsset(assets, "kube-apiserver")
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	// Use our own temporary folder, as envtest does not remove its folders when a start fails.
	dir, removeDir, err := makeTempDir("scaffold-ssa-envtest-")
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return nil, errors.Join(err, removeDir())
	}
	etcd = withWatchdog(etcd, dir)
	kubeAPIServer = withWatchdog(kubeAPIServer, dir)
	env := &envtest.Environment{
		// If this were nil, USE_EXISTING_CLUSTER could point everything at the user's cluster.
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: time.Minute,
		ControlPlane: envtest.ControlPlane{
			Etcd:      &envtest.Etcd{Path: etcd, DataDir: filepath.Join(dir, "etcd"), Out: log, Err: log},
			APIServer: &envtest.APIServer{Path: kubeAPIServer, CertDir: dir, Out: log, Err: log},
		},
	}
	// Without an address, the server looks for one, and fails on a machine that has no default route.
	flags := env.ControlPlane.APIServer.Configure()
	flags.Set("advertise-address", "127.0.0.1")
	flags.Set("endpoint-reconciler-type", "none")
	for name, value := range options.Flags {
		flags.Set(name, value)
	}
	var auditLog string
	if options.AuditPolicy != "" {
		policy := filepath.Join(dir, "audit-policy.yaml")
		if err := os.WriteFile(policy, []byte(options.AuditPolicy), 0o600); err != nil {
			return nil, errors.Join(err, log.Close(), removeDir())
		}
		auditLog = filepath.Join(dir, "audit.log")
		flags.Set("audit-policy-file", policy)
		flags.Set("audit-log-path", auditLog)
	}
	stop := func() error { return errors.Join(env.Stop(), log.Close(), removeDir()) }

	// env.Start takes no context, and Ctrl-C does not reach its processes. So a cancelled start runs to its end, and
	// the server is then stopped.
	config, err := env.Start()
	if err != nil {
		output, _ := os.ReadFile(log.Name()) // only to explain err
		err = fmt.Errorf("starting envtest: %w\n%s", cancellationOr(ctx, err), lastLines(output))
		return nil, errors.Join(err, stop())
	}
	// Remove envtest's webhook certificates now. They are unused, and a kill would leave their folder behind.
	if err := env.WebhookInstallOptions.Cleanup(); err != nil {
		return nil, errors.Join(err, stop())
	}
	server, err := externalServer(ctx, Envtest, config, stop)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting envtest: %w", err), stop())
	}
	server.Dir = dir
	server.AuditLog = auditLog
	server.Etcd = env.ControlPlane.Etcd.URL.String()
	return server, nil
}

// findAsset returns the path of a program in the assets folder. Unlike envtest, it does not fall back to other places.
func findAsset(assets, name string) (string, error) {
	if assets == "" {
		return "", errors.New("the envtest backend needs etcd and kube-apiserver, " +
			"and KUBEBUILDER_ASSETS is not set: " + installAssets)
	}
	path, err := filepath.Abs(filepath.Join(assets, name))
	if err != nil {
		return "", err
	}
	executable, err := exec.LookPath(path)
	if err != nil {
		return "", fmt.Errorf("KUBEBUILDER_ASSETS (%s) has no executable %s: %s", assets, name, installAssets)
	}
	return executable, nil
}
