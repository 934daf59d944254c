//go:build kubebuilder

package upstream

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kubebuilder/study"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// This patches the source of the pinned Kubebuilder: make test-plugin.
func TestRealKubebuilderTakesThePatches(t *testing.T) {
	if !strings.HasSuffix(knownReleases, study.Kubebuilder.Version) {
		t.Errorf("errors name the releases %s, but %s is the one that is tested", knownReleases, study.Kubebuilder)
	}
	top := fixture.Dir(t)
	kb := folder{T: t, dir: filepath.Join(top, "kubebuilder")}
	source, err := gotool.ModuleSource(t.Context(), study.KubebuilderModule+"@"+study.Kubebuilder.Version)
	kb.must(err)
	kb.must(os.CopyFS(kb.dir, source))
	fixture.Commit(t, kb.dir)
	kb.apply(kb.patches(), "0001-scaffold", "0002-generate")

	cli := filepath.Join(top, "cli")
	kb.run("go", "build", "-ldflags=-s -w", "-o", cli, ".")
	kb.run("go", "test", "-vet=off", "-ldflags=-s -w", "./"+scaffoldsDir) // whose expectations the patches edit
	kb.run("go", "vet", "-tags=integration", "./"+scaffoldsDir, "./test/e2e/all")

	project := folder{T: t, dir: filepath.Join(top, "shop")}
	project.must(os.Mkdir(project.dir, 0o755))
	project.run(cli, "init", "--domain=example.com", "--repo=example.com/shop")
	const createAPI = "create api --group=shop --version=v1 --resource --controller --make=false "
	for _, flags := range []string{"--kind=Widget", "--kind=Region --namespaced=false", "--kind=Gadget --ssa"} {
		project.run(cli, strings.Fields(createAPI+flags)...)
	}
	project.run("make", "generate")
	const builders = "api/applyconfiguration/api/v1/"
	project.file(builders+"widget.go").has("Widget(name, namespace string)", `APIVersion("shop.example.com/v1")`)
	project.file(builders + "region.go").has("func Region(name string)")
	project.file(builders + "gadget.go").has("func Gadget(")
	project.wantAbsent("api/v1/applyconfiguration")

	// The added e2e test needs kind and an image registry, but the controller that it writes must compile.
	e2eTest := kb.read("test/e2e/all/" + e2eTestName)
	controller := regexp.MustCompile("(?s)applyingController = `(.*?)`").FindStringSubmatch(e2eTest)
	fill := strings.NewReplacer("$REPO", "example.com/shop", "$VERSION", "v1", "$KIND", "Region", "$KEY", "key.Name")
	project.write("internal/controller/apply.go", fill.Replace(controller[1]))
	project.run("go", "build", "./api/...", "./internal/...")
}
