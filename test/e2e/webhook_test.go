//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	webv1ac "example.com/project-v4/api/applyconfiguration/web/v1"
	webv2ac "example.com/project-v4/api/applyconfiguration/web/v2"
	webv1 "example.com/project-v4/api/web/v1"
	webv2 "example.com/project-v4/api/web/v2"
	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
)

const suspendPath = ".spec.suspend"

var _ = Describe("The migrated manager's webhooks", Label("webhook"), Ordered, ContinueOnFailure, func() {
	if apiserver.Backend(*backend) == apiserver.Envtest {
		BeforeAll(func(ctx SpecContext) { serveWebhooks(ctx) })
		describeWebhooks()
	}
})

// The controller runs too, and may write a Site's status at any time. So these specs compare the spec alone.
func describeWebhooks() {
	var key client.ObjectKey
	BeforeEach(func(ctx SpecContext) { key = siteV1.newKey(ctx) })

	suspended := func() *webv1ac.SiteSpecApplyConfiguration {
		return webv1ac.SiteSpec().WithSuspend(true).WithTemplate(podTemplate("server:1"))
	}
	applyV2 := func(ctx context.Context, manager string, spec *webv2ac.SiteSpecApplyConfiguration) error {
		return k8s.Apply(ctx, webv2ac.Site(key.Name, key.Namespace).WithSpec(spec), client.FieldOwner(manager))
	}

	It("defaults an apply, and gives the default to no manager", func(ctx SpecContext) {
		spec := suspended().WithRoutes(
			webv1ac.Route().WithPath("/"),
			webv1ac.Route().WithPath("/docs/faq.html"),
			webv1ac.Route().WithPath("/about").WithPage("us.html"))
		Expect(applySiteSpec(ctx, key, "alice", spec)).To(Succeed())

		site := get[webv1.Site](ctx, Default, key)
		Expect(site.Spec.Routes).To(HaveExactElements(
			HaveField("Page", "index.html"), HaveField("Page", "faq.html"), HaveField("Page", "us.html")))
		Expect(owned(site, "alice")).To(ConsistOf(siteV1.requiredAnd(suspendPath,
			`.spec.routes[path="/"].path`,
			`.spec.routes[path="/docs/faq.html"].path`,
			`.spec.routes[path="/about"].path`,
			`.spec.routes[path="/about"].page`)))

		By("letting a second manager set it without force")
		home := webv1ac.SiteSpec().WithRoutes(webv1ac.Route().WithPath("/").WithPage("home.html"))
		Expect(applySiteSpec(ctx, key, "bob", home)).To(Succeed())
		Expect(get[webv1.Site](ctx, Default, key).Spec.Routes).To(ContainElement(HaveField("Page", "home.html")))
	})

	It("refuses an invalid apply, in either version", func(ctx SpecContext) {
		// The message has the group only if the webhook's use of the renamed GroupVersion still works.
		beRefused := And(
			MatchError(apierrors.IsInvalid, "IsInvalid"),
			MatchError(ContainSubstring(`admission webhook "vsite-v1.kb.io" denied the request`)),
			MatchError(ContainSubstring(`Site.web.example.com "subject" is invalid: spec.hosts[0]`)))

		Expect(applySiteSpec(ctx, key, "alice", suspended().WithHosts("not a host"))).To(beRefused)
		Expect(k8s.Get(ctx, key, &webv1.Site{})).To(MatchError(apierrors.IsNotFound, "IsNotFound"))

		By("changing a valid Site")
		Expect(applySiteSpec(ctx, key, "alice", suspended())).To(Succeed())
		Expect(applyV2(ctx, "bob", webv2ac.SiteSpec().WithHosts("not a host"))).To(beRefused)
		Expect(get[webv1.Site](ctx, Default, key).Spec.Hosts).To(BeEmpty())
		Expect(applyV2(ctx, "bob", webv2ac.SiteSpec().WithHosts("www.example.com"))).To(Succeed())
	})

	It("converts an apply of v2, which comes back whole and owned", func(ctx SpecContext) {
		// Set every field to a value other than its default, so that a field lost in conversion shows.
		spec := webv2ac.SiteSpec().
			WithReplicas(3).
			WithSuspend(true).
			WithHosts("www.example.com", "example.com").
			WithRoutes(webv2ac.Route().WithPath("/old").WithPage("gone").WithCode(410)).
			WithPages(map[string]string{"gone": "Gone"}).
			WithCache(webv2ac.Cache().
				WithVisibility("Public").
				WithExpiry(webv2ac.Expiry().WithSeconds(60).WithRevalidate(true))).
			WithTemplate(podTemplate("server:1"))
		want := webv2.SiteSpec{
			Replicas: new(int32(3)),
			Suspend:  true,
			Hosts:    []string{"www.example.com", "example.com"},
			Routes:   []webv2.Route{{Path: "/old", Page: "gone", Code: 410}},
			Pages:    map[string]string{"gone": "Gone"},
			Cache:    &webv2.Cache{Visibility: "Public", Expiry: &webv2.Expiry{Seconds: 60, Revalidate: true}},
		}
		want.Template.Spec.Containers = []corev1.Container{{Name: "server", Image: "server:1"}}

		// The two schemas are the same, so only the server's count shows that the webhook was called.
		before := sumOfMetrics(ctx, Default, countsConversionsToV1)
		Expect(applyV2(ctx, "alice", spec)).To(Succeed())
		Expect(sumOfMetrics(ctx, Default, countsConversionsToV1)).To(BeNumerically(">", before))

		By("waiting for the controller's apply of v1")
		Eventually(ctx, func(g Gomega) string { return get[webv2.Site](ctx, g, key).Status.URL }).
			Should(Equal("https://www.example.com"))

		site := get[webv2.Site](ctx, Default, key)
		Expect(site.Spec).To(BeComparableTo(want))
		Expect(toJSON(get[webv1.Site](ctx, Default, key).Spec)).To(MatchJSON(toJSON(want)))
		Expect(managers(site)).To(ConsistOf("alice Apply", newManager+" Apply status"))
		Expect(site.ManagedFields).To(ContainElement(
			And(HaveField("Manager", "alice"), HaveField("APIVersion", siteV2.apiVersion))))
		Expect(owned(site, "alice")).To(ConsistOf(siteV2.requiredAnd(
			replicasPath, suspendPath, hostsPath, ".spec.pages.gone",
			`.spec.routes[path="/old"].path`, `.spec.routes[path="/old"].page`, `.spec.routes[path="/old"].code`,
			".spec.cache.visibility", ".spec.cache.expiry.seconds", ".spec.cache.expiry.revalidate")))
	})

	It("converts partial objects, so that managers of two versions share a Site", func(ctx SpecContext) {
		alices := suspended().WithCache(webv1ac.Cache().WithExpiry(webv1ac.Expiry().WithSeconds(60)))
		alicesPaths := siteV1.requiredAnd(suspendPath, ".spec.cache.expiry.seconds")
		Expect(applySiteSpec(ctx, key, "alice", alices)).To(Succeed())
		before := get[webv1.Site](ctx, Default, key)

		bobs := webv2ac.SiteSpec().
			WithRoutes(webv2ac.Route().WithPath("/")).
			WithCache(webv2ac.Cache().WithExpiry(webv2ac.Expiry().WithRevalidate(true)))
		Expect(applyV2(ctx, "bob", bobs)).To(Succeed())
		site := get[webv1.Site](ctx, Default, key)
		Expect(site.Spec.Cache.Expiry).To(Equal(&webv1.Expiry{Seconds: 60, Revalidate: true}))
		Expect(site.Spec.Routes).To(ConsistOf(webv1.Route{Path: "/", Page: "index.html", Code: 200}))
		Expect(owned(site, "alice")).To(ConsistOf(alicesPaths))
		Expect(owned(site, "bob")).To(ConsistOf(`.spec.routes[path="/"].path`, ".spec.cache.expiry.revalidate"))
		Expect(conflicts(applyV2(ctx, "bob", webv2ac.SiteSpec().WithSuspend(false)))).To(ConsistOf(suspendPath))

		By("dropping the second manager's fields")
		Expect(applyV2(ctx, "bob", nil)).To(Succeed())
		site = get[webv1.Site](ctx, Default, key)
		Expect(site.Spec).To(BeComparableTo(before.Spec))
		Expect(owned(site, "alice")).To(ConsistOf(alicesPaths))
		Expect(owned(site, "bob")).To(BeEmpty())
	})
}

// countsConversionsToV1 matches the metrics line that counts the conversion webhook's conversions of a Site to v1.
func countsConversionsToV1(line string) bool {
	const counter = "apiserver_crd_conversion_webhook_duration_seconds_count"
	const labels = `{crd_name="` + sitesCRD + `",from_version="v2",succeeded="true",to_version="v1"}`
	return strings.HasPrefix(line, counter+labels)
}

func toJSON(value any) []byte {
	GinkgoHelper()
	data, err := json.Marshal(value)
	Expect(err).To(Succeed())
	return data
}
