//go:build e2e

package e2e

import (
	"context"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	webv1ac "example.com/project-v4/api/applyconfiguration/web/v1"
	webv1 "example.com/project-v4/api/web/v1"
)

var _ = Describe("The deployed controller", Label("controller"), needsNode, Ordered, ContinueOnFailure, func() {
	var (
		operator *corev1.Pod
		image    string
		key      client.ObjectKey
	)
	applySite := func(ctx context.Context, pages map[string]string, hosts ...string) {
		GinkgoHelper()
		spec := webv1ac.SiteSpec().WithHosts(hosts...).WithPages(pages).WithTemplate(podTemplate(image))
		Expect(applySiteSpec(ctx, key, "user", spec)).To(Succeed())
		awaitServing(ctx, key)
	}

	BeforeAll(func(ctx SpecContext) {
		DeferCleanup(undeploy)
		operator = deploy(ctx, migratedSample(), "migrated")
		image = idleImage(ctx)
		key = siteV1.newKey(ctx)
	})
	BeforeEach(func(ctx SpecContext) {
		applySite(ctx, map[string]string{"index": "hello", "about": "us"}, "www.example.com")
	})

	It("applies a ConfigMap, a Deployment and the status", func(ctx SpecContext) {
		site := get[webv1.Site](ctx, Default, key)
		Expect(site.Status.URL).To(Equal("https://www.example.com"))
		Expect(site.Status.AvailableReplicas).To(BeEquivalentTo(1))
		Expect(managers(site)).To(ConsistOf("user Apply", newManager+" Apply status"))
		Expect(owned(site, newManager)).To(HaveEach(HavePrefix(".status.")))

		pages := get[corev1.ConfigMap](ctx, Default, key)
		Expect(pages.Data).To(Equal(map[string]string{"index": "hello", "about": "us"}))
		Expect(metav1.IsControlledBy(pages, site)).To(BeTrue())
		Expect(managers(pages)).To(ConsistOf(newManager + " Apply"))

		deployment := get[appsv1.Deployment](ctx, Default, key)
		Expect(deployment.Spec.Template.Spec.Containers).To(ConsistOf(HaveField("Image", image)))
		Expect(metav1.IsControlledBy(deployment, site)).To(BeTrue())
		claimed := owned(deployment, newManager)
		Expect(claimed).To(ContainElements(slices.Concat(templatePaths, []string{replicasPath})))
		Expect(claimed).NotTo(ContainElement(HavePrefix(".spec.strategy")), "a default is claimed")
	})

	It("follows the Site, removals included", func(ctx SpecContext) {
		applySite(ctx, map[string]string{"index": "goodbye"})
		Expect(get[corev1.ConfigMap](ctx, Default, key).Data).To(Equal(map[string]string{"index": "goodbye"}))
		Expect(get[webv1.Site](ctx, Default, key).Status.URL).To(BeEmpty())
	})

	It("repairs drift in its own fields", func(ctx SpecContext) {
		pages := get[corev1.ConfigMap](ctx, Default, key)
		deployment := get[appsv1.Deployment](ctx, Default, key)
		mergePatch(ctx, pages, "meddler", `{"data": {"index": "defaced", "about": null}}`)
		mergePatch(ctx, deployment, "meddler", `{"spec": {"replicas": 2}}`)
		Expect(owned(pages, "meddler")).To(ConsistOf(".data.index"))
		Expect(owned(deployment, "meddler")).To(ConsistOf(replicasPath))

		Eventually(ctx, func(g Gomega) {
			pages := get[corev1.ConfigMap](ctx, g, key)
			deployment := get[appsv1.Deployment](ctx, g, key)
			g.Expect(pages.Data).To(Equal(map[string]string{"index": "hello", "about": "us"}))
			g.Expect(deployment.Spec.Replicas).To(HaveValue(BeEquivalentTo(1)))
			g.Expect(owned(pages, "meddler")).To(BeEmpty())
			g.Expect(owned(deployment, "meddler")).To(BeEmpty())
		}).Should(Succeed())
	})

	It("leaves another manager's fields alone", func(ctx SpecContext) {
		robots := corev1ac.ConfigMap(key.Name, key.Namespace).
			WithData(map[string]string{"robots": "none"})
		historyLimit := appsv1ac.Deployment(key.Name, key.Namespace).
			WithSpec(appsv1ac.DeploymentSpec().WithRevisionHistoryLimit(3))
		audited := webv1ac.Site(key.Name, key.Namespace).
			WithStatus(webv1ac.SiteStatus().WithConditions(conditions("Audited")...))
		other := client.FieldOwner("other")
		Expect(k8s.Apply(ctx, robots, other)).To(Succeed())
		Expect(k8s.Apply(ctx, historyLimit, other)).To(Succeed())
		Expect(k8s.Status().Apply(ctx, audited, other)).To(Succeed())

		By("making the controller apply all three again")
		applySite(ctx, map[string]string{"index": "again"}, "new.example.com")

		pages := get[corev1.ConfigMap](ctx, Default, key)
		Expect(pages.Data).To(Equal(map[string]string{"index": "again", "robots": "none"}))
		Expect(owned(pages, "other")).To(ConsistOf(".data.robots"))
		deployment := get[appsv1.Deployment](ctx, Default, key)
		Expect(deployment.Spec.RevisionHistoryLimit).To(HaveValue(BeEquivalentTo(3)))
		Expect(owned(deployment, "other")).To(ConsistOf(".spec.revisionHistoryLimit"))
		site := get[webv1.Site](ctx, Default, key)
		Expect(site.Status.Conditions).To(ConsistOf(HaveField("Type", "Available"), HaveField("Type", "Audited")))
		Expect(owned(site, newManager)).NotTo(ContainElement(ContainSubstring("Audited")))
	})

	It("stops writing once settled", func(ctx SpecContext) {
		// An apply that changes nothing leaves no trace in the object, so count requests.
		count := func(g Gomega) int { return applyRequests(ctx, g) }
		// The drift spec leaves an extra Pod, whose deletion triggers a reconcile. Wait until it is gone.
		Eventually(ctx, func(g Gomega) []corev1.Pod { return podsIn(ctx, g, key.Namespace) }).Should(HaveLen(1))
		settled := awaitSteadyApplyRequests(ctx)
		Consistently(ctx, count).WithTimeout(3 * time.Second).Should(Equal(settled))

		By("waking it with a change that it does not care about")
		pages := get[corev1.ConfigMap](ctx, Default, key)
		deployment := get[appsv1.Deployment](ctx, Default, key)
		site := get[webv1.Site](ctx, Default, key)
		mergePatch(ctx, site, "user", `{"metadata": {"annotations": {"note": "wake up"}}}`)
		Eventually(ctx, count).Should(BeNumerically(">=", settled+len(appliedResources)))
		awaitSteadyApplyRequests(ctx)
		Expect(get[corev1.ConfigMap](ctx, Default, key)).To(BeComparableTo(pages))
		Expect(get[appsv1.Deployment](ctx, Default, key)).To(BeComparableTo(deployment))
		Expect(get[webv1.Site](ctx, Default, key)).To(BeComparableTo(site))
	})

	It("does all that within the sample's RBAC, without a restart", func(ctx SpecContext) {
		expectHealthy(ctx, operator)
	})
})

// appliedResources are the resources that the controller applies, each once in a reconcile.
var appliedResources = []string{"sites", "configmaps", "deployments"}

// applyRequests returns the server's count of apply requests for the appliedResources.
func applyRequests(ctx context.Context, g Gomega) int {
	GinkgoHelper()
	return sumOfMetrics(ctx, g, countsApplies)
}

// countsApplies matches a line such as apiserver_request_total{resource="sites",verb="APPLY"} 7.
func countsApplies(line string) bool {
	if !strings.HasPrefix(line, "apiserver_request_total{") || !strings.Contains(line, `verb="APPLY"`) {
		return false
	}
	return slices.ContainsFunc(appliedResources, func(resource string) bool {
		return strings.Contains(line, `resource="`+resource+`"`)
	})
}

// awaitSteadyApplyRequests returns applyRequests once that has stopped rising.
func awaitSteadyApplyRequests(ctx context.Context) int {
	GinkgoHelper()
	latest := -1 // equals no count
	Eventually(ctx, func(g Gomega) {
		previous := latest
		latest = applyRequests(ctx, g)
		g.Expect(latest).To(Equal(previous))
	}).WithPolling(500 * time.Millisecond).MustPassRepeatedly(3).Should(Succeed())
	return latest
}
