package makefile

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

func TestKustomizations(t *testing.T) {
	files := fstest.MapFS{"a/kustomization.yaml": {}, "o/b/kustomization.yml": {}, "crd/Kustomization": {}}
	for text, want := range map[string][]string{
		"deploy: x ## Do.\n\tcd a && $(KUSTOMIZE) edit set x\n\t$(KUSTOMIZE) build o/b | k apply -f -": {"o/b"},

		"MODE ?= b\nKUSTOMIZE = go tool k\ndeploy:\n\t\"$(KUSTOMIZE)\" build --enable-helm \"./o/$(MODE)/\"": {"o/b"},

		"deploy: crds\n\tkubectl apply -k a\ncrds: deploy\n\tbin/kustomize-v5 build crd | k apply -f -": {"a", "crd"},

		"deploy:\n\tcd o/b && kustomize build | kubectl apply -f -":                 {"o/b"},
		"deploy:\n\t$(MAKE) inner\ninner:\n\t$(KUBECTL) kustomize a | k create -f-": {"a"},
		"deploy: release\nrelease:\n\tkustomize build a >all.yaml":                  nil,
		"deploy:\nifdef X\n\toc apply --kustomize=a\nendif":                         {"a"},
		"deploy:\n\tkustomize build build/a\n\t# kustomize build a":                 nil,
		"deploy:\n\ttrue\nundeploy deploy-x:\n\tkustomize build a":                  nil,
		"deploy := a\nother:\n\tkubectl apply -k a\n.PHONY: deploy\n":               nil,
	} {
		for _, how := range []fixture.SaveAs{{}, {BOM: true, CRLF: true}} {
			f, err := Parse("Makefile", how.Apply(text))
			fixture.Must(t, err)
			if got := f.Kustomizations(files, "deploy"); !slices.Equal(got, want) {
				t.Errorf("%q, saved as %+v: got %q", text, how, got)
			}
		}
	}
}
