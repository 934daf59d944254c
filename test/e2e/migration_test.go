//go:build e2e

package e2e

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

var _ = Describe("The migrated project", Label("migration"), func() {
	It("gets its builders, and the classic CRDs and webhooks, from `make generate manifests`", func(ctx SpecContext) {
		p := migratedSample().copy()
		Expect(os.RemoveAll(p.path("api/applyconfiguration"))).To(Succeed())
		Expect(os.RemoveAll(p.path("config/crd/bases"))).To(Succeed())
		Expect(os.Remove(p.path("config/webhook/manifests.yaml"))).To(Succeed())
		p.make(ctx, "generate", "manifests")

		Expect(p.digests("api")).To(BeComparableTo(migratedSample().digests("api")))
		Expect(p.digests("config/crd/bases")).To(BeComparableTo(classicSample().digests("config/crd/bases")))
		Expect(p.digests("config/webhook")).To(BeComparableTo(classicSample().digests("config/webhook")))
	})

	It("still compiles an importer of the old name", func(ctx SpecContext) {
		p := migratedSample().copy()
		p.run(ctx, "go", "vet", p.addCommand("oldclient"))
	})

	It("still takes the classic project's sample objects", func(ctx SpecContext) {
		files, err := filepath.Glob(classicSample().path("config/samples/web*.yaml"))
		Expect(err).To(Succeed())
		Expect(files).To(HaveLen(4))
		inNamespace := client.NewNamespacedClient(k8s, newNamespace(ctx))
		for _, file := range files {
			data, err := os.ReadFile(file)
			Expect(err).To(Succeed())
			obj := &unstructured.Unstructured{}
			Expect(yaml.Unmarshal(data, obj)).To(Succeed())
			err = inNamespace.Create(ctx, obj, client.DryRunAll, client.FieldValidation("Strict"))
			Expect(err).To(Succeed(), file)
		}
	})
})
