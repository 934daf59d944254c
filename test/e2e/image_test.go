//go:build e2e

package e2e

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
)

// loadedImages avoids a second build when two Ginkgo containers deploy the same release.
var loadedImages = map[string]bool{}

// managerImage builds the image of a release of the operator, loads it into the node, and returns its name.
func managerImage(ctx context.Context, p project, release string) string {
	GinkgoHelper()
	// Use a fully qualified name, because Podman and Kubernetes expand a short one differently.
	image := "localhost/" + cluster.Name + "/manager:" + release
	if !loadedImages[image] {
		By("building and loading the " + release + " image")
		loadManagerImage(ctx, p, image)
		loadedImages[image] = true
	}
	return image
}

func loadManagerImage(ctx context.Context, p project, image string) {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	binary := filepath.Join(dir, "manager")
	buildStatic(ctx, p, binary)
	Expect(os.Chmod(binary, 0o755)).To(Succeed()) // whatever the umask, the Pod's user must run it

	// Use a fresh context, because the image must be removed after Ctrl-C too.
	defer func() { _, _ = p.try(context.Background(), cluster.Engine(), "rmi", image) }()
	p.run(ctx, cluster.Engine(), "build", "--tag", image, "--file", testdata("Dockerfile"), dir)
	Expect(cluster.LoadImage(ctx, image)).To(Succeed())
}

// buildStatic builds the manager as a static binary, for an otherwise empty Linux image. Turning cgo
// off recompiles every dependency, so it first tries to link the packages that are in the build cache.
func buildStatic(ctx context.Context, p project, binary string) {
	GinkgoHelper()
	if runtime.GOOS == "linux" {
		const linkStatically = "-ldflags=-s -w -linkmode=external -extldflags=-static"
		_, err := p.try(ctx, "go", "build", "-o", binary, linkStatically, "./cmd")
		if err == nil {
			return
		}
	}
	p.run(ctx, "env", "CGO_ENABLED=0", "GOOS=linux", "go", "build", "-o", binary, "-ldflags=-s -w", "./cmd")
}

// idleImage returns the name of the node's pause image, with which a Site's Pods run without a registry.
func idleImage(ctx context.Context) string {
	GinkgoHelper()
	var image string
	Eventually(ctx, func(g Gomega) {
		nodes := &corev1.NodeList{}
		g.Expect(k8s.List(ctx, nodes)).To(Succeed())
		g.Expect(nodes.Items).To(HaveLen(1))
		for _, listed := range nodes.Items[0].Status.Images {
			for _, name := range listed.Names {
				if strings.Contains(name, "/pause:") {
					image = name
				}
			}
		}
		g.Expect(image).NotTo(BeEmpty(), "no pause image among %v", nodes.Items[0].Status.Images)
	}).Should(Succeed())
	return image
}
