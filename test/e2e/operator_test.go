//go:build e2e

package e2e

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	operatorNamespace = "project-v4-system"
	// newManager and oldManager are the two controllers' names in managedFields.
	newManager = "site-controller"
	oldManager = "manager"
)

// loadedImages saves a second build when two containers deploy one release.
var loadedImages = map[string]bool{}

// deploy rolls a release of the operator out with the project's own manifests,
// and returns its Pod once that is the only one and leads.
func deploy(ctx context.Context, p project, release string) *corev1.Pod {
	GinkgoHelper()
	Expect(cluster).NotTo(BeNil(), "this spec needs a node: run it on kind")
	// A full name, because Podman and Kubernetes complete a short one differently.
	image := "localhost/" + cluster.Name + "/manager:" + release
	if !loadedImages[image] {
		By("building and loading the " + release + " image")
		loadManagerImage(ctx, p, image)
		loadedImages[image] = true
	}

	By("deploying the " + release + " operator")
	p.make(ctx, "deploy", "IMG="+image)

	var leader *corev1.Pod
	Eventually(ctx, func(g Gomega) {
		pods := podsIn(ctx, g, operatorNamespace)
		g.Expect(pods).To(HaveLen(1))
		leader = &pods[0]
		g.Expect(leader.Spec.Containers[0].Image).To(Equal(image))
		g.Expect(leader.Status.ContainerStatuses).To(ConsistOf(HaveField("Ready", true)))

		leases := &coordinationv1.LeaseList{}
		g.Expect(k8s.List(ctx, leases, client.InNamespace(operatorNamespace))).To(Succeed())
		g.Expect(leases.Items).To(ConsistOf(HaveField("Spec.HolderIdentity", HaveValue(HavePrefix(leader.Name)))))
	}).WithTimeout(3 * time.Minute).WithPolling(500 * time.Millisecond).Should(Succeed())
	return leader
}

// undeploy stops the operator, which would write to the objects of other specs.
// The sample's own target would take the CRDs with it.
func undeploy(ctx SpecContext) {
	inNamespace := client.InNamespace(operatorNamespace)
	Expect(k8s.DeleteAllOf(ctx, &appsv1.Deployment{}, inNamespace)).To(Succeed())
	Eventually(ctx, func(g Gomega) []corev1.Pod { return podsIn(ctx, g, operatorNamespace) }).Should(BeEmpty())
	// The next operator need not wait for this one's lease to run out.
	Expect(k8s.DeleteAllOf(ctx, &coordinationv1.Lease{}, inNamespace)).To(Succeed())
}

func loadManagerImage(ctx context.Context, p project, image string) {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	binary := filepath.Join(dir, "manager")
	buildStatic(ctx, p, binary)
	Expect(os.Chmod(binary, 0o755)).To(Succeed()) // whatever the umask, the Pod's user must run it

	// Without a context: the image has to go after Ctrl-C too.
	defer func() { _, _ = p.try(context.Background(), cluster.Engine(), "rmi", image) }()
	p.run(ctx, cluster.Engine(), "build", "--tag", image, "--file", filepath.Join(*repo, "test", "e2e", "testdata", "Dockerfile"), dir)
	Expect(cluster.LoadImage(ctx, image)).To(Succeed())
}

// buildStatic builds the manager for an empty Linux image. Turning cgo off
// recompiles every dependency, so it first tries to link what is in the cache.
func buildStatic(ctx context.Context, p project, binary string) {
	GinkgoHelper()
	if runtime.GOOS == "linux" {
		if _, err := p.try(ctx, "go", "build", "-o", binary, "-ldflags=-s -w -linkmode=external -extldflags=-static", "./cmd"); err == nil {
			return
		}
	}
	p.run(ctx, "env", "CGO_ENABLED=0", "GOOS=linux", "go", "build", "-o", binary, "-ldflags=-s -w", "./cmd")
}

func podsIn(ctx context.Context, g Gomega, namespace string) []corev1.Pod {
	GinkgoHelper()
	pods := &corev1.PodList{}
	g.Expect(k8s.List(ctx, pods, client.InNamespace(namespace))).To(Succeed())
	return pods.Items
}

// idleImage names the node's pause image, which lets a Site's Pods run with no registry.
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
