package deploy

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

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
