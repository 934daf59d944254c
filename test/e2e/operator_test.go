//go:build e2e

package e2e

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	webv1 "example.com/project-v4/api/web/v1"
)

const (
	operatorNamespace = "project-v4-system"
	// newManager and oldManager are the two controllers' names in managedFields.
	newManager = "site-controller"
	oldManager = "manager"
)

// deploy rolls out a release of the operator with the project's own manifests, without the
// webhooks. It returns the operator's Pod once that is the only one, and the leader.
func deploy(ctx context.Context, p project, release string) *corev1.Pod {
	GinkgoHelper()
	Expect(cluster).NotTo(BeNil(), "this spec needs a node: run it on kind")
	image := managerImage(ctx, p, release)

	By("deploying the " + release + " operator")
	p = p.copy()
	p.run(ctx, "cp", testdata("without-webhooks.yaml"), "config/default/kustomization.yaml")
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

// undeploy stops the operator, so that it does not write to the objects of other specs. The
// sample's own make undeploy would delete the CRDs too.
func undeploy(ctx SpecContext) {
	inNamespace := client.InNamespace(operatorNamespace)
	Expect(k8s.DeleteAllOf(ctx, &appsv1.Deployment{}, inNamespace)).To(Succeed())
	Eventually(ctx, func(g Gomega) []corev1.Pod { return podsIn(ctx, g, operatorNamespace) }).Should(BeEmpty())
	// Delete the lease, so that the next operator need not wait for it to expire.
	Expect(k8s.DeleteAllOf(ctx, &coordinationv1.Lease{}, inNamespace)).To(Succeed())
}

// awaitServing waits until the controller has seen the Site's latest spec and its one Pod runs.
func awaitServing(ctx context.Context, key client.ObjectKey) {
	GinkgoHelper()
	Eventually(ctx, func(g Gomega) {
		site := get[webv1.Site](ctx, g, key)
		available := meta.FindStatusCondition(site.Status.Conditions, "Available")
		g.Expect(available).To(HaveValue(HaveField("Status", metav1.ConditionTrue)))
		g.Expect(available).To(HaveValue(HaveField("ObservedGeneration", site.Generation)))
		g.Expect(site.Status.AvailableReplicas).To(BeEquivalentTo(1))
	}).Should(Succeed())
}

// expectHealthy expects that the operator has not restarted, and that RBAC has denied none of its requests.
func expectHealthy(ctx context.Context, operator *corev1.Pod) {
	GinkgoHelper()
	pod := get[corev1.Pod](ctx, Default, client.ObjectKeyFromObject(operator))
	Expect(pod.Status.ContainerStatuses).To(ConsistOf(HaveField("RestartCount", BeZero())))
	log, err := clientset.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{}).DoRaw(ctx)
	Expect(err).To(Succeed())
	Expect(string(log)).To(ContainSubstring("Starting workers"))
	// Do not look for "forbidden": a write to a namespace that is being deleted gets that answer too.
	Expect(string(log)).NotTo(MatchRegexp(`cannot \w+ resource`))
}
