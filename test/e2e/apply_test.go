//go:build e2e

package e2e

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	webv1ac "example.com/project-v4/api/applyconfiguration/web/v1"
	webv1 "example.com/project-v4/api/web/v1"
)

const (
	replicasPath = ".spec.replicas"
	hostsPath    = ".spec.hosts"
)

var _ = Describe("Applying a generated builder", Label("apply"), func() {
	for _, s := range []subject{siteV1, siteV2, betaSite, region} {
		Context("of "+s.name, func() { describeApply(s) })
	}

	It("keeps the look-alike groups apart", func(ctx SpecContext) {
		key := siteV1.newKey(ctx)
		Expect(siteV1.apply(ctx, key, "alice", fields{Replicas: 5})).To(Succeed())
		Expect(betaSite.apply(ctx, key, "bob", fields{Replicas: 6})).To(Succeed())

		obj, got := siteV1.stored(ctx, key)
		Expect(got).To(Equal(fields{Replicas: 5}))
		Expect(managers(obj)).To(ConsistOf("alice Apply"))
		obj, got = betaSite.stored(ctx, key)
		Expect(got).To(Equal(fields{Replicas: 6}))
		Expect(managers(obj)).To(ConsistOf("bob Apply"))
	})

	It("shares one object, and its owners, between versions", func(ctx SpecContext) {
		key := siteV1.newKey(ctx)
		Expect(siteV1.apply(ctx, key, "alice", fields{Replicas: 5})).To(Succeed())
		Expect(conflicts(siteV2.apply(ctx, key, "bob", fields{Replicas: 6}))).To(ConsistOf(replicasPath))
		Expect(siteV2.apply(ctx, key, "bob", fields{Hosts: []string{"b"}})).To(Succeed())

		obj, got := siteV1.stored(ctx, key)
		Expect(got).To(Equal(fields{Replicas: 5, Hosts: []string{"b"}}))
		Expect(owned(obj, "bob")).To(ConsistOf(siteV2.requiredAnd(hostsPath)))
	})

	It("owns single fields of nested structs, maps and the Pod template", func(ctx SpecContext) {
		key := siteV1.newKey(ctx)
		alices := webv1ac.SiteSpec().
			WithPages(map[string]string{"a": "1"}).
			WithCache(webv1ac.Cache().WithExpiry(webv1ac.Expiry().WithSeconds(0))).
			WithTemplate(podTemplate("server:1").WithLabels(map[string]string{"tier": "web"}))
		bobs := webv1ac.SiteSpec().
			WithPages(map[string]string{"b": "2"}).
			WithCache(webv1ac.Cache().WithExpiry(webv1ac.Expiry().WithRevalidate(true)))
		Expect(applySiteSpec(ctx, key, "alice", alices)).To(Succeed())
		Expect(applySiteSpec(ctx, key, "bob", bobs)).To(Succeed())

		site := get[webv1.Site](ctx, Default, key)
		Expect(site.Spec.Pages).To(Equal(map[string]string{"a": "1", "b": "2"}))
		Expect(site.Spec.Cache).To(Equal(&webv1.Cache{
			Visibility: "Private",
			Expiry:     &webv1.Expiry{Seconds: 0, Revalidate: true},
		}))
		Expect(site.Spec.Template.Labels).To(Equal(map[string]string{"tier": "web"}))
		Expect(owned(site, "alice")).To(ConsistOf(siteV1.requiredAnd(
			".spec.pages.a", ".spec.cache.expiry.seconds", ".spec.template.metadata.labels.tier")))
		Expect(owned(site, "bob")).To(ConsistOf(".spec.pages.b", ".spec.cache.expiry.revalidate"))
	})
})

// describeApply declares the specs that hold for every Kind. Each starts from
// an object that alice has applied.
func describeApply(s subject) {
	first := fields{Replicas: 5, Hosts: []string{"a", "b"}, Items: map[string]string{"one": "1"}}
	firstPaths := slices.Concat(s.requiredAnd(replicasPath, hostsPath), s.itemPaths("one"))

	var (
		key     client.ObjectKey
		created client.Object
	)
	BeforeEach(func(ctx SpecContext) {
		key = s.newKey(ctx)
		Expect(s.apply(ctx, key, "alice", first)).To(Succeed())
		created, _ = s.stored(ctx, key)
	})
	expectUntouched := func(ctx SpecContext) {
		GinkgoHelper()
		obj, _ := s.stored(ctx, key)
		Expect(obj).To(BeComparableTo(created))
	}

	It("creates the object, and owns just what it set", func(ctx SpecContext) {
		obj, got := s.stored(ctx, key)
		Expect(got).To(Equal(first))
		Expect(obj.GetNamespace()).To(Equal(key.Namespace))
		Expect(managers(obj)).To(ConsistOf("alice Apply"))
		Expect(obj.GetManagedFields()[0].APIVersion).To(Equal(s.apiVersion))
		Expect(owned(obj, "alice")).To(ConsistOf(firstPaths))
	})

	It("updates it", func(ctx SpecContext) {
		second := fields{Replicas: 6, Hosts: []string{"c"}, Items: map[string]string{"one": "uno"}}
		Expect(s.apply(ctx, key, "alice", second)).To(Succeed())

		obj, got := s.stored(ctx, key)
		Expect(got).To(Equal(second))
		Expect(obj.GetUID()).To(Equal(created.GetUID()))
		Expect(obj.GetGeneration()).To(Equal(created.GetGeneration() + 1))
		Expect(owned(obj, "alice")).To(ConsistOf(firstPaths))
	})

	It("changes nothing when repeated", func(ctx SpecContext) {
		awaitNextSecond(ctx, created)
		Expect(s.apply(ctx, key, "alice", first)).To(Succeed())
		expectUntouched(ctx)
	})

	It("removes what it omits", func(ctx SpecContext) {
		Expect(s.apply(ctx, key, "alice", fields{Replicas: 5})).To(Succeed())

		obj, got := s.stored(ctx, key)
		Expect(got).To(Equal(fields{Replicas: 5}))
		Expect(owned(obj, "alice")).To(ConsistOf(s.requiredAnd(replicasPath)))
	})

	It("shares a keyed list with a second manager", func(ctx SpecContext) {
		Expect(s.apply(ctx, key, "bob", fields{Items: map[string]string{"two": "2"}})).To(Succeed())
		obj, got := s.stored(ctx, key)
		Expect(got.Items).To(Equal(map[string]string{"one": "1", "two": "2"}))
		Expect(owned(obj, "alice")).To(ConsistOf(firstPaths))
		Expect(owned(obj, "bob")).To(ConsistOf(s.requiredAnd(s.itemPaths("two")...)))

		By("dropping the first manager's item")
		Expect(s.apply(ctx, key, "alice", fields{Replicas: 5})).To(Succeed())
		_, got = s.stored(ctx, key)
		Expect(got.Items).To(Equal(map[string]string{"two": "2"}))
	})

	It("conflicts with a second manager over an atomic list", func(ctx SpecContext) {
		Expect(conflicts(s.apply(ctx, key, "bob", fields{Hosts: []string{"c"}}))).To(ConsistOf(hostsPath))
		expectUntouched(ctx)
	})

	It("takes a field over by force", func(ctx SpecContext) {
		Expect(s.apply(ctx, key, "bob", fields{Hosts: []string{"c"}}, client.ForceOwnership)).To(Succeed())

		obj, got := s.stored(ctx, key)
		Expect(got).To(Equal(fields{Replicas: 5, Hosts: []string{"c"}, Items: first.Items}))
		Expect(owned(obj, "alice")).To(ConsistOf(slices.Concat(s.requiredAnd(replicasPath), s.itemPaths("one"))))
		Expect(owned(obj, "bob")).To(ConsistOf(s.requiredAnd(hostsPath)))
	})

	It("writes the status and leaves the spec alone", func(ctx SpecContext) {
		withOtherSpec := s.build(key, fields{Replicas: 9, Conditions: []string{"Ready"}})
		Expect(k8s.Status().Apply(ctx, withOtherSpec, client.FieldOwner("bob"))).To(Succeed())

		obj, got := s.stored(ctx, key)
		want := first
		want.Conditions = []string{"Ready"}
		Expect(got).To(Equal(want))
		Expect(obj.GetGeneration()).To(Equal(created.GetGeneration()))
		Expect(managers(obj)).To(ConsistOf("alice Apply", "bob Apply status"))
		Expect(owned(obj, "alice")).To(ConsistOf(firstPaths))
		Expect(owned(obj, "bob")).To(HaveEach(HavePrefix(`.status.conditions[type="Ready"].`)))
	})

	It("does not claim a default", func(ctx SpecContext) {
		key := s.newKey(ctx)
		Expect(s.apply(ctx, key, "alice", fields{Hosts: []string{"a"}})).To(Succeed())
		obj, got := s.stored(ctx, key)
		Expect(got.Replicas).To(Equal(s.defaultReplicas))
		Expect(owned(obj, "alice")).To(ConsistOf(s.requiredAnd(hostsPath)))

		By("letting a second manager set it without force")
		Expect(s.apply(ctx, key, "bob", fields{Replicas: 9})).To(Succeed())
		_, got = s.stored(ctx, key)
		Expect(got.Replicas).To(BeEquivalentTo(9))
	})

	It("stores nothing in a dry run", func(ctx SpecContext) {
		Expect(s.apply(ctx, key, "alice", fields{Replicas: 9}, client.DryRunAll)).To(Succeed())
		expectUntouched(ctx)

		absent := s.newKey(ctx)
		Expect(s.apply(ctx, absent, "alice", first, client.DryRunAll)).To(Succeed())
		_, _, err := s.read(ctx, absent)
		Expect(err).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
	})
}
