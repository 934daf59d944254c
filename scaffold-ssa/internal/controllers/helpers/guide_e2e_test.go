//go:build e2e

package helpers

import (
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/ast/astutil"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

// releases are the releases of controller-runtime that the guide names. testdata has a module for the .0 of each.
var releases = []string{"v0.14", "v0.23"}

var (
	goBlock = regexp.MustCompile("(?s)```go\n(.*?)```")
	claim   = regexp.MustCompile(`^// controller-runtime (v0\.\d+) or later\n`)
)

// Each Go snippet of the migration guide is compiled with the helpers and run, on the oldest release that it claims.
func TestRealGuide(t *testing.T) {
	kubeconfig := startWithSampleCRDs(t)
	files := fixture.Load[struct{}](t, "testdata/guide.txtar").Files
	for _, release := range releases {
		t.Run(release, func(t *testing.T) {
			dir := fixture.Dir(t)
			fixture.Must(t, os.CopyFS(dir, os.DirFS("testdata/"+release)))
			fixture.Must(t, os.CopyFS(dir+"/api", os.DirFS(fixture.Sample()+"-ssa/api")))
			if text := fixture.Read(t, dir, "go.mod"); !strings.Contains(text, "controller-runtime "+release+".0\n") {
				t.Fatalf("the module is not of %s.0:\n%s", release, text)
			}
			writeIn(t, dir)
			snippets := withoutUnusedImports(t, files["snippets.go"]+snippetsFor(t, release))
			program := fixture.Files{"main.go": files["main.go"], "snippets.go": snippets}
			fixture.Write(t, dir, program, files.Under(release))

			fixture.Run(t, dir, "go", "build", "-ldflags=-s -w", "-o", "manager", ".")
			got := fixture.Run(t, dir, filepath.Join(dir, "manager"), kubeconfig, release)
			if want := strings.TrimSpace(files[release+"/want"]); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}

func snippetsFor(t *testing.T, release string) string {
	var all string
	guide := fixture.Read(t, fixture.Repository(), "docs/migration-guide.md")
	for _, block := range goBlock.FindAllStringSubmatch(guide, -1) {
		claimed := claim.FindStringSubmatch(block[1])
		if claimed == nil || !slices.Contains(releases, claimed[1]) {
			t.Fatalf("this snippet claims none of %v:\n%s", releases, block[1])
		}
		if slices.Index(releases, claimed[1]) <= slices.Index(releases, release) {
			all += "\n" + block[1]
		}
	}
	return all
}

func withoutUnusedImports(t *testing.T, source string) string {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "snippets.go", source, 0)
	fixture.Must(t, err)
	for _, spec := range slices.Clone(file.Imports) {
		if importPath := strings.Trim(spec.Path.Value, `"`); !astutil.UsesImport(file, importPath) {
			spec.Name = nil
			astutil.DeleteImport(positions, file, importPath)
		}
	}
	var text strings.Builder
	fixture.Must(t, format.Node(&text, positions, file))
	return text.String()
}

func startWithSampleCRDs(t *testing.T) (kubeconfig string) {
	server, err := apiserver.Start(t.Context(), apiserver.Envtest)
	fixture.Must(t, err)
	t.Cleanup(func() { fixture.Must(t, server.Stop()) })
	crds := envtest.CRDInstallOptions{Paths: []string{filepath.Join(fixture.Sample(), "config/crd/bases")}}
	_, err = envtest.InstallCRDs(server.Config, crds)
	fixture.Must(t, err)

	config := server.Config
	kubeconfig = filepath.Join(server.Dir, "kubeconfig")
	fixture.Must(t, clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: "test",
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		Clusters: map[string]*clientcmdapi.Cluster{
			"test": {Server: config.Host, CertificateAuthorityData: config.CAData},
		},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{
			"test": {ClientCertificateData: config.CertData, ClientKeyData: config.KeyData},
		},
	}, kubeconfig))
	return kubeconfig
}
