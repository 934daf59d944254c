package apiserver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"sigs.k8s.io/kind/pkg/cluster"
)

// engine is the command of a container engine that kind can use.
type engine string

const (
	docker engine = "docker"
	podman engine = "podman"
)

// findEngine returns the engine to use, after checking that it responds.
func findEngine(ctx context.Context) (engine, error) {
	e, err := pickEngine(ctx)
	if err != nil {
		return "", err
	}
	if _, err := e.run(ctx, "info"); err != nil {
		const advice = "start it, and check that this user may use it"
		return "", fmt.Errorf("%s is installed but does not answer: %s: %w", e, advice, err)
	}
	return e, nil
}

// pickEngine chooses an engine as the kind command does. kind's library ignores KIND_EXPERIMENTAL_PROVIDER.
func pickEngine(ctx context.Context) (engine, error) {
	asked := engine(os.Getenv("KIND_EXPERIMENTAL_PROVIDER"))
	if asked == "" {
		return firstInstalledEngine(ctx)
	}
	if asked != docker && asked != podman {
		return "", fmt.Errorf("KIND_EXPERIMENTAL_PROVIDER is %q: set it to docker or podman, or unset it", asked)
	}
	if _, err := exec.LookPath(string(asked)); err != nil {
		const advice = "install it, or unset the variable"
		return "", fmt.Errorf("KIND_EXPERIMENTAL_PROVIDER asks for %s, which is not on the PATH: %s", asked, advice)
	}
	return asked, nil
}

func firstInstalledEngine(ctx context.Context) (engine, error) {
	for _, e := range []engine{docker, podman} {
		if e.installed(ctx) {
			return e, nil
		}
	}
	const advice = "install Docker or Podman"
	return "", errors.New("the kind backend needs a container engine, and none is on the PATH: " + advice)
}

// installed reports whether the engine is on the PATH. It checks the name that -v prints, since docker is often an
// alias for Podman.
func (e engine) installed(ctx context.Context) bool {
	out, err := e.run(ctx, "-v")
	return err == nil && strings.HasPrefix(strings.ToLower(out), string(e)+" version")
}

func (e engine) provider() *cluster.Provider {
	if e == podman {
		return cluster.NewProvider(cluster.ProviderWithPodman())
	}
	return cluster.NewProvider(cluster.ProviderWithDocker())
}

// prefetch pulls an image that is not there yet, because kind's own pull cannot
// be cancelled. It leaves failures for kind to retry and report.
func (e engine) prefetch(ctx context.Context, image string) {
	if _, err := e.run(ctx, "image", "inspect", image); err != nil {
		_, _ = e.run(ctx, "pull", image)
	}
}

// removeVolumes removes the volumes that kind creates on Podman before it creates a node. kind's Delete finds them
// through the node's container, which an interrupted start may not have created.
func (e engine) removeVolumes(ctx context.Context, clusterName string) error {
	if e != podman {
		return nil
	}
	node := clusterName + "-control-plane" // kind's name for the container of the only node
	out, err := e.run(ctx, "volume", "ls", "--quiet", "--filter", "label="+node)
	if err != nil {
		return err
	}
	volumes := strings.Fields(out)
	if len(volumes) == 0 {
		return nil
	}
	args := append([]string{"volume", "rm", "--force"}, volumes...)
	_, err = e.run(ctx, args...)
	return err
}

func (e engine) run(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, string(e), args...)
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second // a killed command's children may hold its pipes
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", e, strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}
