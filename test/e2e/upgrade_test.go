//go:build e2e

package e2e

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	webbetav1 "example.com/project-v4/api/web-beta/v1"
	webv1 "example.com/project-v4/api/web/v1"
)

var _ = Describe("Upgrading the classic operator to the migrated one",
	Label("upgrade"), needsNode, Ordered, ContinueOnFailure, describeUpgrade)

func describeUpgrade() {
	var (
		classic  project
		operator *corev1.Pod
		key      client.ObjectKey

		// The objects as the classic operator left them.
		site       *webv1.Site
		beta       *webbetav1.Site
		north      *webv1.Region
		pages      *corev1.ConfigMap
		deployment *appsv1.Deployment
		pods       []corev1.Pod
	)

	BeforeAll(func(ctx SpecContext) {
		DeferCleanup(undeploy)
		classic = classicSample().copy()
		deploy(ctx, classic, "classic")

		By("storing objects")
		key = siteV1.newKey(ctx)
		name := metav1.ObjectMeta{Name: key.Name, Namespace: key.Namespace}
		site = &webv1.Site{ObjectMeta: name, Spec: webv1.SiteSpec{
			Hosts: []string{"www.example.com"},
			Pages: map[string]string{"index": "hello", "retired": "old news"},
		}}
		site.Spec.Template.Spec.Containers = []corev1.Container{{
			Name: "server", Image: idleImage(ctx), Env: []corev1.EnvVar{{Name: "RETIRED", Value: "soon"}},
		}}
		beta = &webbetav1.Site{ObjectMeta: name, Spec: webbetav1.SiteSpec{Hosts: []string{"beta.example.com"}}}
		north = &webv1.Region{
			ObjectMeta: metav1.ObjectMeta{GenerateName: "north-"},
			Spec:       webv1.RegionSpec{Zones: []webv1.Zone{{Name: "a"}}},
		}
		for _, obj := range []client.Object{site, beta, north} {
			Expect(k8s.Create(ctx, obj, client.FieldOwner("user"))).To(Succeed())
		}
		awaitServing(ctx, key)
		site = get[webv1.Site](ctx, Default, key)
		pages = get[corev1.ConfigMap](ctx, Default, key)
		deployment = get[appsv1.Deployment](ctx, Default, key)
		pods = podsIn(ctx, Default, key.Namespace)
		Expect(pods).To(HaveLen(1))
		Expect(owned(site, oldManager)).To(ContainElement(".status.url"))
		Expect(owned(pages, oldManager)).To(ContainElement(".data.retired"))
		Expect(owned(deployment, oldManager)).To(ContainElement(ContainSubstring("RETIRED")))

		operator = deploy(ctx, migratedSample(), "migrated")

		// The hand-over also makes the new field manager own the Pod template's defaults. Its first
		// apply releases them.
		By("waiting for the new controller to apply")
		Eventually(ctx, func(g Gomega) {
			g.Expect(managers(get[webv1.Site](ctx, g, key))).To(ContainElement(newManager + " Apply status"))
			claimed := owned(get[appsv1.Deployment](ctx, g, key), newManager)
			g.Expect(claimed).To(ContainElement(replicasPath))
			g.Expect(claimed).NotTo(ContainElement(HavePrefix(".spec.template.spec.dnsPolicy")))
		}).Should(Succeed())
	})

	It("leaves the stored objects as they were, and restarts no Pod", func(ctx SpecContext) {
		Expect(get[webbetav1.Site](ctx, Default, key)).To(BeComparableTo(beta))
		Expect(get[webv1.Region](ctx, Default, client.ObjectKeyFromObject(north))).To(BeComparableTo(north))
		expectOnlyHandedOver(get[webv1.Site](ctx, Default, key), site)
		expectOnlyHandedOver(get[corev1.ConfigMap](ctx, Default, key), pages)
		expectOnlyHandedOver(get[appsv1.Deployment](ctx, Default, key), deployment)
		Expect(podsIn(ctx, Default, key.Namespace)).To(ConsistOf(HaveField("UID", pods[0].UID)))
	})

	It("hands over the old controller's fields, and no others", func(ctx SpecContext) {
		now := get[webv1.Site](ctx, Default, key)
		Expect(managers(now)).To(ConsistOf("user Update", newManager+" Apply status"))
		Expect(owned(now, "user")).To(Equal(owned(site, "user")))
		// The old field manager keeps the fields that the sample does not hand over: the owner
		// reference, and the server's defaults.
		ownerReference := HavePrefix(".metadata.ownerReferences")
		Expect(owned(get[corev1.ConfigMap](ctx, Default, key), oldManager)).To(HaveEach(ownerReference))
		left := owned(get[appsv1.Deployment](ctx, Default, key), oldManager)
		Expect(left).To(ContainElement(HavePrefix(".spec.strategy")))
		Expect(left).NotTo(ContainElement(MatchRegexp(`^\.spec\.(replicas|selector|template)`)))
	})

	It("serves a client that was built against the old API", func(ctx SpecContext) {
		binary := filepath.Join(GinkgoT().TempDir(), "oldclient")
		classic.run(ctx, "go", "build", "-ldflags=-s -w", "-o", binary, classic.addCommand("oldclient"))
		output := classic.run(ctx, binary, cluster.Kubeconfig, key.Namespace, key.Name, "index", "from the old client")
		Expect(output).To(Equal("web.example.com/v1 https://www.example.com\n"))

		awaitServing(ctx, key)
		Expect(get[corev1.ConfigMap](ctx, Default, key).Data).To(HaveKeyWithValue("index", "from the old client"))
	})

	It("lets the new controller remove what the old one wrote", func(ctx SpecContext) {
		now := get[webv1.Site](ctx, Default, key)
		patch := client.MergeFrom(now.DeepCopy())
		now.Spec.Hosts = nil
		now.Spec.Template.Spec.Containers[0].Env = nil
		delete(now.Spec.Pages, "retired")
		Expect(k8s.Patch(ctx, now, patch, client.FieldOwner("user"))).To(Succeed())
		awaitServing(ctx, key)

		Expect(get[corev1.ConfigMap](ctx, Default, key).Data).To(And(HaveKey("index"), Not(HaveKey("retired"))))
		containers := get[appsv1.Deployment](ctx, Default, key).Spec.Template.Spec.Containers
		Expect(containers).To(ConsistOf(HaveField("Env", BeEmpty())))
		Expect(get[webv1.Site](ctx, Default, key).Status.URL).To(BeEmpty())
	})

	It("stays within the sample's RBAC, without a restart", func(ctx SpecContext) {
		expectHealthy(ctx, operator)
	})
}

// expectOnlyHandedOver expects an object to have changed in nothing but who owns its fields.
func expectOnlyHandedOver(now, before client.Object) {
	GinkgoHelper()
	Expect(withoutOwnership(now)).To(BeComparableTo(withoutOwnership(before)))
}

// withoutOwnership returns a copy of obj without managedFields and resourceVersion, which a hand-over changes.
func withoutOwnership(obj client.Object) client.Object {
	obj = obj.DeepCopyObject().(client.Object)
	obj.SetManagedFields(nil)
	obj.SetResourceVersion("")
	return obj
}
