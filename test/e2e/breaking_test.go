//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	webv1ac "example.com/project-v4/api/applyconfiguration/web/v1"
	webv1 "example.com/project-v4/api/web/v1"
)

// Each spec first shows that the unchanged case passes, so that only the change can cause the failure that follows.
var _ = Describe("A breaking change is seen:", Label("breaking"), func() {
	It("the server refuses builders that were generated without doc.go", func(ctx SpecContext) {
		key := siteV1.newKey(ctx)
		p := migratedSample().copy()
		printSite := p.addCommand("printsite")
		// Client.Apply would stop at an unknown apiVersion without asking the server.
		send := func(body string) error {
			site := &webv1.Site{ObjectMeta: metav1.ObjectMeta{Name: key.Name, Namespace: key.Namespace}}
			patch := client.RawPatch(types.ApplyPatchType, []byte(body))
			return k8s.Patch(ctx, site, patch, client.FieldOwner("alice"))
		}
		Expect(send(p.run(ctx, "go", "run", printSite, key.Name, key.Namespace))).To(Succeed())

		By("moving +groupName back to groupversion_info.go, where the Make target finds it too")
		Expect(os.Remove(p.path("api/web/v1/doc.go"))).To(Succeed())
		info := p.path("api/web/v1/groupversion_info.go")
		source, err := os.ReadFile(info)
		Expect(err).To(Succeed())
		const clause = "\npackage v1\n"
		marked := strings.Replace(string(source), clause, "\n// +groupName=web.example.com"+clause, 1)
		Expect(os.WriteFile(info, []byte(marked), 0o644)).To(Succeed())
		p.make(ctx, "generate-applyconfiguration")
		Expect(send(p.run(ctx, "go", "run", printSite, key.Name, key.Namespace))).To(Succeed())

		By("running the generator by itself")
		generators, err := filepath.Glob(p.path("bin/code-generator-*/applyconfiguration-gen"))
		Expect(err).To(Succeed())
		Expect(generators).To(HaveLen(1))
		p.run(ctx, generators[0], "--output-dir=api/applyconfiguration",
			"--output-pkg=example.com/project-v4/api/applyconfiguration",
			"--external-applyconfigurations=k8s.io/api/core/v1.PodTemplateSpec:"+
				"k8s.io/client-go/applyconfigurations/core/v1",
			"./api/web/v1")

		body := p.run(ctx, "go", "run", printSite, key.Name, key.Namespace)
		Expect(body).To(ContainSubstring(`"apiVersion":"web/v1"`))
		err = send(body)
		Expect(err).To(MatchError(apierrors.IsBadRequest, "IsBadRequest"))
		Expect(err).To(MatchError(ContainSubstring("web/v1")))
	})

	It("a typed struct claims zero values that the builder does not", func(ctx SpecContext) {
		suspend := func(key client.ObjectKey) error {
			return applySiteSpec(ctx, key, "bob", webv1ac.SiteSpec().WithSuspend(true))
		}

		key := siteV1.newKey(ctx)
		Expect(siteV1.apply(ctx, key, "alice", fields{})).To(Succeed())
		Expect(owned(get[webv1.Site](ctx, Default, key), "alice")).To(ConsistOf(templatePaths))
		Expect(suspend(key)).To(Succeed())

		By("sending the same values in the typed struct")
		key = siteV1.newKey(ctx)
		typed := &webv1.Site{
			TypeMeta:   metav1.TypeMeta{APIVersion: "web.example.com/v1", Kind: "Site"},
			ObjectMeta: metav1.ObjectMeta{Name: key.Name, Namespace: key.Namespace},
		}
		typed.Spec.Template.Spec.Containers = []corev1.Container{{Name: "server", Image: "server:1"}}
		//nolint:staticcheck // The deprecated patch is what this spec is about.
		Expect(k8s.Patch(ctx, typed, client.Apply, client.FieldOwner("alice"))).To(Succeed())
		Expect(owned(typed, "alice")).To(ContainElements(
			".spec.suspend", `.spec.template.spec.containers[name="server"].resources`))
		Expect(conflicts(suspend(key))).To(ConsistOf(".spec.suspend"))
	})

	It("a list that turns atomic makes its two managers conflict", func(ctx SpecContext) {
		key := region.newKey(ctx)
		alices := fields{Items: map[string]string{"one": "1"}}
		Expect(region.apply(ctx, key, "alice", alices)).To(Succeed())
		Expect(region.apply(ctx, key, "bob", fields{Items: map[string]string{"two": "2"}})).To(Succeed())
		// The server takes a moment to use a new schema. A dry run stores nothing, so it can be repeated until then.
		repeat := func(ctx context.Context) error {
			return region.apply(ctx, key, "alice", alices, client.DryRunAll)
		}
		Expect(repeat(ctx)).To(Succeed())

		By("making the list atomic in the CRD")
		DeferCleanup(func(ctx SpecContext) {
			setZonesListType(ctx, "map", `["name"]`)
			Eventually(ctx, repeat).Should(Succeed())
		})
		setZonesListType(ctx, "atomic", `[]`)

		Eventually(ctx, repeat).Should(WithTransform(conflicts, ConsistOf(".spec.zones")))
	})
})

// setZonesListType changes how the server merges a Region's zones. mapKeys is a JSON array.
func setZonesListType(ctx context.Context, listType, mapKeys string) {
	GinkgoHelper()
	const zones = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/zones"
	setType := fmt.Sprintf(`{"op": "add", "path": "%s/x-kubernetes-list-type", "value": %q}`, zones, listType)
	setKeys := fmt.Sprintf(`{"op": "add", "path": "%s/x-kubernetes-list-map-keys", "value": %s}`, zones, mapKeys)
	patch := client.RawPatch(types.JSONPatchType, []byte("["+setType+", "+setKeys+"]"))

	crd := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: "regions.web.example.com"}}
	Expect(k8s.Patch(ctx, crd, patch)).To(Succeed())
}
