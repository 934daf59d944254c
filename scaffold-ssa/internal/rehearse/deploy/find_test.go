package deploy

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

const (
	widgetCRD = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.shop.example.com}
spec: {group: shop.example.com, names: {kind: Widget, plural: widgets}}
`
	keeper = `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: a-webhook}
spec: {template: {spec: {containers: [{name: a, args: [--as=webhook]}]}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: b}
spec: {template: {spec: {serviceAccountName: keeper, containers: [{name: b, args: [--as=manager]}]}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: keeper}
rules: [{apiGroups: [shop.example.com], resources: [widgets], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: keeper}
roleRef: {name: keeper}
subjects: [{name: keeper}]
`
)

func folderOf(t *testing.T, files fixture.Files) *workspace.Workspace {
	dir := t.TempDir() + "/with space, and comma"
	fixture.Write(t, dir, files)
	return workspace.InPlace(dir)
}

func TestMakeDeployNamesTheKustomization(t *testing.T) {
	for recipe, want := range map[string]string{
		"kustomize build config/live":                                     "config/live",
		"kubectl apply -k config/crd\n\tkubectl apply -k config/live":     "config/crd config/live",
		"kubectl apply -k config/live\n\tkubectl apply -k config/default": "config/live",
		"kubectl apply -k config/crd":                                     "config/crd config/default",
		"kustomize build _build/default":                                  "config/default",
		"kustomize build config/broken":                                   "config/default, with a warning",
	} {
		ws := operator(t, fixture.Files{
			"Makefile":                         "deploy:\n\t" + recipe,
			"config/live/kustomization.yaml":   "namespace: live\nresources: [../default]",
			"config/broken/kustomization.yaml": "resources: [none.yaml]",
		})
		install, err := Read(t.Context(), AllIn(ws), config.Rehearse{})
		fixture.Must(t, err)
		got := strings.Join(install.Sources, " ") + strings.Repeat(", with a warning", len(install.Findings))
		isLive := install.Container.Namespace == "live"
		if got != want || isLive != strings.Contains(want, "live") || len(install.CRDs) != 1 || install.IsChart {
			t.Errorf("%q: got %s, in %s, with %d CRDs", recipe, got, install.Container.Namespace, len(install.CRDs))
		}
	}
}

func TestPlainFilesAreFound(t *testing.T) {
	const demo = "---\n{kind: Deployment, metadata: {name: demo}, spec: {template: {spec: {containers: [{}]}}}}"
	ws := folderOf(t, fixture.Files{
		"deploy/demo.yaml": widgetCRD + demo,
		"k8s/all.yaml":     widgetCRD + keeper + "---\n{kind: Widget, metadata: {name: example}}",
	})
	install, err := Read(t.Context(), AllIn(ws), config.Rehearse{})
	fixture.Must(t, err)
	if install.Sources[0] != "k8s" || install.Container.Args[0] != "--as=manager" || len(install.Objects) != 4 {
		t.Errorf("got %+v", install)
	}
}

func TestVariablesGetTheirDefaults(t *testing.T) {
	const form = `
kind: Deployment
spec: {replicas: %s, args: [%s]}
---
{kind: Secret, data: {a: %s}, metadata: {annotations: {%s}}}`
	decoded := func(values ...string) manifests {
		text := form
		for _, value := range values {
			text = strings.Replace(text, "%s", value, 1)
		}
		documents, err := jsonobj.DecodeAll([]byte(text))
		fixture.Must(t, err)
		return manifests{Named(documents[0]), Named(documents[1])}
	}
	got := decoded(`"${N:=2}"`,
		`"--a=${A:=:8443},${B:-x}", "${N=2}", '${A=""}', "${A:=${B-deep}}", "${SET:=x}", "${SET}", "${EMPTY:-x}",`+
			`"${EMPTY-x}", "${OWN} $(OWN)", "a\n${A:=script}\n"`,
		`"${CREDENTIALS}"`, `"${ROLE/#arn/role": "arn}"`)
	substitute(got, map[string]string{"SET": "set", "EMPTY": ""})
	want := decoded("2",
		`"--a=:8443,x", "2", "", deep, set, set, x, "", "${OWN} $(OWN)", "a\n${A:=script}\n"`, `""`, "")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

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
