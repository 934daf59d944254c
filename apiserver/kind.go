package apiserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/kind/pkg/apis/config/defaults"
	"sigs.k8s.io/kind/pkg/cluster"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"
	kindexec "sigs.k8s.io/kind/pkg/exec"
)

// KindCluster is a [Server] on kind, with methods for running workloads on it.
type KindCluster struct {
	*Server
	// Name is the cluster's unique name.
	Name string
	// Kubeconfig is the path of a kubeconfig for this cluster alone. Stop removes it.
	Kubeconfig string

	engine   engine
	provider *cluster.Provider
	dir      string
}

// StartKind is [Start] for the [Kind] backend. It returns once the API server
// takes requests, which is a little before the node takes Pods.
//
// It uses the engine in KIND_EXPERIMENTAL_PROVIDER, else Docker, else Podman.
func StartKind(ctx context.Context) (*KindCluster, error) {
	engine, err := findEngine(ctx)
	if err != nil {
		return nil, cancellationOr(ctx, err)
	}
	dir, err := os.MkdirTemp("", "scaffold-ssa-kind-")
	if err != nil {
		return nil, err
	}
	c := &KindCluster{
		Name:       "scaffold-ssa-" + strings.ToLower(rand.Text()[:10]),
		Kubeconfig: filepath.Join(dir, "kubeconfig"),
		engine:     engine,
		provider:   engine.provider(),
		dir:        dir,
	}
	if err = c.create(ctx); err == nil {
		err = c.connect(ctx)
	}
	if err != nil {
		err = fmt.Errorf("starting a kind cluster: %w", cancellationOr(ctx, err))
		return nil, errors.Join(err, c.remove())
	}
	return c, nil
}

func (c *KindCluster) create(ctx context.Context) error {
	image := cmp.Or(os.Getenv("KIND_NODE_IMAGE"), "docker.io/"+defaults.Image)
	c.engine.prefetch(ctx, image)
	if err := ctx.Err(); err != nil {
		return err
	}

	options := []cluster.CreateOption{
		cluster.CreateWithNodeImage(image),
		cluster.CreateWithKubeconfigPath(c.Kubeconfig),
	}
	created := make(chan error, 1)
	go func() { created <- c.provider.Create(c.Name, options...) }()
	select {
	case err := <-created:
		return withCommandOutput(err)
	case <-ctx.Done():
		return errors.Join(ctx.Err(), c.abortCreate(created))
	}
}

// abortCreate deletes the node repeatedly until kind's Create returns, and returns Create's error.
//
// Create takes no context, but it gives up when its node disappears: at once, or within 30 s if the node was still
// booting. If this function returned sooner, Create could make the node or write the kubeconfig after the clean-up.
func (c *KindCluster) abortCreate(created <-chan error) error {
	for {
		_ = c.provider.Delete(c.Name, c.Kubeconfig) // remove tries again, and reports errors
		select {
		case err := <-created:
			return err
		case <-time.After(250 * time.Millisecond):
		}
	}
}

func (c *KindCluster) connect(ctx context.Context) error {
	// Parse the bytes, because clientcmd's file loaders can fall back to other clusters.
	kubeconfig, err := os.ReadFile(c.Kubeconfig)
	if err != nil {
		return err
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err != nil {
		return err
	}
	c.Server, err = externalServer(ctx, Kind, config, c.remove)
	return err
}

func (c *KindCluster) remove() error {
	// Retry, because Ctrl-C also reaches the engine's commands and may kill one half way.
	const attempts = 3
	var err error
	for range attempts {
		nodeErr := withCommandOutput(c.provider.Delete(c.Name, c.Kubeconfig))
		volumesErr := c.engine.removeVolumes(context.Background(), c.Name)
		err = errors.Join(nodeErr, volumesErr)
		if err == nil {
			break
		}
	}
	if err != nil {
		err = fmt.Errorf("the cluster may be left over: run `kind delete cluster --name %s`: %w", c.Name, err)
	}
	return errors.Join(err, os.RemoveAll(c.dir))
}

// Engine returns the command of the container engine that runs the cluster: "docker" or "podman".
func (c *KindCluster) Engine() string { return string(c.engine) }

// LoadImage copies an image from the container engine to the cluster's node.
func (c *KindCluster) LoadImage(ctx context.Context, image string) error {
	dir, err := os.MkdirTemp(c.dir, "image-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "image.tar")
	if _, err := c.engine.run(ctx, "save", "--output", path, image); err != nil {
		return err
	}
	archive, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()

	nodes, err := c.provider.ListInternalNodes(c.Name)
	if err != nil {
		return withCommandOutput(err)
	}
	if len(nodes) != 1 {
		return fmt.Errorf("cluster %s has %d nodes, not one", c.Name, len(nodes))
	}
	return withCommandOutput(nodeutils.LoadImageArchive(nodes[0], archive))
}

// ExportLogs writes the logs of the node and of its Pods to dir. It writes all
// that it can get, even when it returns an error.
func (c *KindCluster) ExportLogs(dir string) error {
	return withCommandOutput(c.provider.CollectLogs(c.Name, dir))
}

// withCommandOutput adds the failed command's output to an error from kind, which has only the exit status.
func withCommandOutput(err error) error {
	command := kindexec.RunErrorForError(err)
	if command == nil {
		return err
	}
	return fmt.Errorf("%w\n%s", err, lastLines(command.Output))
}
