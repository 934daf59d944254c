package deploy

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
)

// chart needs a dependency that is not there, and a value that has no default.
var chart = fixture.Files{
	"charts/shop/Chart.yaml": `{apiVersion: v2, name: shop, version: 1.0.0, kubeVersion: ">= 9.0.0", dependencies: [
  {name: database, version: 1.0.0, repository: "oci://registry.invalid"},
  {name: shop-crds, version: 1.0.0, repository: "file://../shop-crds"}]}`,
	"charts/shop/values.yaml":        "image: {tag: ''}\nlevel: low",
	"charts/shop/templates/all.yaml": keeper,
	"charts/shop/templates/settings.yaml": `kind: ConfigMap
apiVersion: v1
metadata: {name: {{ .Release.Name }}-{{ .Values.level }}-{{ required "set the tag" .Values.image.tag }}}`,
	"charts/shop-crds/Chart.yaml":          "{apiVersion: v2, name: shop-crds, version: 1.0.0}",
	"charts/shop-crds/templates/crds.yaml": widgetCRD,
	"test/chart/Chart.yaml":                "name: of-a-test",
	"test/chart/templates/all.yaml":        keeper,
	"my values.yaml":                       "level: high",
}

// useHelm makes a script the only helm on the PATH.
func useHelm(t *testing.T, script string) {
	dir := t.TempDir()
	fixture.Must(t, os.WriteFile(dir+"/helm", []byte("#!/bin/sh\n"+script), 0o700))
	t.Setenv("PATH", dir+":/usr/bin:/bin")
}

func TestTheRealHelmRendersAChart(t *testing.T) {
	if _, err := exec.LookPath("helm"); err != nil {
		t.Skip("there is no helm on the PATH")
	}
	ws := folderOf(t, chart)
	install, err := Read(t.Context(), AllIn(ws), config.Rehearse{Values: []string{"my values.yaml"}})
	fixture.Must(t, err)
	hasSettings := slices.ContainsFunc(install.Objects, func(o *unstructured.Unstructured) bool {
		return o.GetName() == "shop-high-rehearsal"
	})
	limits := strings.Join(install.Limits, "")
	if !hasSettings || len(install.CRDs) != 1 || !fixture.HasAll(limits, "database", "image.tag") {
		t.Errorf("got %+v", install)
	}
}

func TestAChartIsRenderedWithoutACluster(t *testing.T) {
	t.Setenv("KUBECONFIG", "/home/me/production")
	useHelm(t, `for chart; do :; done
case "$*" in
*--set-string=image.tag=*) ;;
*) echo 'Error: execution error at (shop/templates/settings.yaml:3:9): set the tag' >&2; exit 1;;
esac
[ "$KUBECONFIG" = /dev/null ] && [ -e "$chart/charts/shop-crds" ] && ! grep database "$chart/Chart.yaml" || exit 1
cat "$chart/templates/all.yaml"
echo '---
{kind: Secret, metadata: {name: stays, annotations: {helm.sh/hook: pre-install}}}
---
{kind: Role, metadata: {name: a, annotations: {helm.sh/hook: post-install, helm.sh/hook-delete-policy: hook-succeeded}}}
---
{kind: Pod, metadata: {name: a, annotations: {helm.sh/hook: test}}}'`)
	for _, named := range [][]string{nil, {"charts/shop"}} {
		ws, stage := folderOf(t, chart), folderOf(t, chart)
		before := fixture.Tree(t, ws.Dir())
		install, err := Read(t.Context(), Folders{Own: ws, Today: ws, Stage: stage}, config.Rehearse{Manifests: named})
		fixture.Must(t, err)
		if !install.IsChart || len(install.Objects) != 5 || len(install.CRDs) != 1 ||
			len(install.Limits) != 3-len(named) {
			t.Errorf("%q: got %+v", named, install)
		}
		fixture.AssertTree(t, ws.Dir(), before)
	}
}

func TestBothRevisionsGetTheSameRandomValues(t *testing.T) {
	// The id of the script's process differs in each rendering.
	useHelm(t, `for chart; do :; done
cat "$chart/templates/all.yaml"
echo "---
{kind: Secret, metadata: {name: login}, stringData: {password: p$$, user: $(cat "$chart/user")}}"`)
	read := func(user string) *Install {
		ws := folderOf(t, chart)
		fixture.Write(t, ws.Dir(), fixture.Files{"charts/shop/user": user})
		install, err := Read(t.Context(), AllIn(ws), config.Rehearse{})
		fixture.Must(t, err)
		return install
	}
	today := read("new")
	old, err := read("old").WithRandomValuesOf(today)
	fixture.Must(t, err)
	want := secretValuesIn(today.Objects)
	want[secretKey{"login", "stringData", "user"}] = "old"
	if got := secretValuesIn(old.Objects); len(got) != 2 || !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBadCharts(t *testing.T) {
	const password = "Tr0ub4dor-horsebattery"
	second := fixture.Files{"charts/other/Chart.yaml": "name: other", "charts/other/templates/all.yaml": keeper}
	for _, c := range []struct {
		helm   string
		files  fixture.Files
		values []string
		want   []string
	}{
		{want: []string{"charts/shop/Chart.yaml: ", "no helm on the PATH", "install helm"}},
		{files: second, want: []string{"may be any of charts/other, charts/shop", `manifests: ["charts/other"]`}},
		{helm: "true", files: fixture.Files{"charts/shop/Chart.yaml": "name: ["}, want: []string{"helm lint"}},
		{helm: "true", values: []string{"none.yaml"}, want: []string{"rehearse.values: ", "none.yaml"}},
		{
			helm:  "echo 'Error: no template common, and " + password + "' >&2; exit 1",
			files: fixture.Files{"v.yaml": "password: " + password}, values: []string{"v.yaml"},
			want: []string{"helm template fails: no template common", "helm dependency build", "values: [FILE]"},
		},
	} {
		useHelm(t, c.helm)
		if c.helm == "" {
			t.Setenv("PATH", "")
		}
		ws := folderOf(t, chart)
		fixture.Write(t, ws.Dir(), c.files)
		_, err := Read(t.Context(), AllIn(ws), config.Rehearse{Values: c.values})
		if err == nil || !fixture.HasAll(err.Error(), c.want...) || strings.Contains(err.Error(), "horsebattery") {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
}
