package deploy

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret/secrettest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// operator has the files of the case, with others on top. An empty one is removed.
func operator(t *testing.T, edits fixture.Files) *workspace.Workspace {
	archive, err := txtar.ParseFile("testdata/operator.txtar")
	fixture.Must(t, err)
	files := fixture.Files{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	maps.Copy(files, edits)
	maps.DeleteFunc(files, func(_, text string) bool { return text == "" })
	dir := t.TempDir() + "/with space"
	fixture.Write(t, dir, files)
	return workspace.InPlace(dir)
}

func TestContainerIsAsInProduction(t *testing.T) {
	ws := operator(t, nil)
	want := Container{
		Binary: Binary{Name: "shop-operator"},
		Args:   []string{"run", "--namespace=shop-system", "--cost=$(NAMESPACE)", "--other=$(UNSET)", "--more=mine"},
		Env: map[string]string{
			"POD":       "shop-controller-0",
			"NAMESPACE": "shop-system", "HOST": "db.shop-system", "CORES": "1", "TOKEN": "open", "SET_LEVEL": "mine",
		},
		Namespace:      "shop-system",
		ServiceAccount: "keeper",
		PodName:        "shop-controller-0",
		Labels:         map[string]string{"app": "controller"},
		Files:          map[string][]byte{"/etc/shop/level.txt": []byte("high")},
		Mounts:         []string{"/etc/shop/level.txt", "/certs"},
		CertDirs:       []string{"/certs"},
	}
	settings := config.Rehearse{Args: []string{"--more=$(SET_LEVEL)"}, Env: map[string]string{"SET_LEVEL": "mine"}}
	for _, how := range []string{"as written", "with CRLF"} {
		install, err := Read(t.Context(), AllIn(ws), settings)
		fixture.Must(t, err)
		if diff := cmp.Diff(want, install.Container); diff != "" || len(install.CRDs) != 1 {
			t.Errorf("%s: %d CRDs\n%s", how, len(install.CRDs), diff)
		}
		names, err := ws.Files()
		fixture.Must(t, err)
		for _, name := range names {
			text := strings.ReplaceAll(strings.TrimSpace(fixture.Read(t, ws.Dir(), name)), "\n", "\r\n")
			fixture.Write(t, ws.Dir(), fixture.Files{name: text})
		}
	}
}

func TestAGuessAtTheBinaryIsOwnedUp(t *testing.T) {
	for _, dockerfile := range []string{"FROM scratch", `ENTRYPOINT ["/start.sh", "x"]`} {
		ws := operator(t, fixture.Files{"Dockerfile": dockerfile})
		install, err := Read(t.Context(), AllIn(ws), config.Rehearse{})
		fixture.Must(t, err)
		if c := install.Container; c.Binary != (Binary{"manager", true}) || slices.Contains(c.Args, "x") {
			t.Errorf("%s: got %+v", dockerfile, c)
		}
	}
}

func TestOnlyTheManagersWebhooksAreCalled(t *testing.T) {
	ws := operator(t, nil)
	install, err := Read(t.Context(), AllIn(ws), config.Rehearse{})
	fixture.Must(t, err)
	objects, leftOut, err := install.ForLocalServer(Webhooks{Address: "127.0.0.1:1"})
	fixture.Must(t, err)
	var text string
	for _, object := range objects {
		text += string(jsonobj.Encode(object.Object)) + "\n"
	}
	isRedirected := fixture.HasAll(text, "https://127.0.0.1:1/convert", "https://127.0.0.1:1/validate")
	if !isRedirected || strings.Contains(text, "hooks.example.com") || strings.Contains(text, `"service"`) {
		t.Errorf("got\n%s", text)
	}
	if got := strings.Count(text, `"operations"`); got != 1 || !strings.Contains(text, "shop-checks-rehearsal") {
		t.Errorf("want the rules in a configuration of our own alone, got them %d times", got)
	}
	if own := objects[len(objects)-1]; own.GetKind() != "Pod" || own.GetName() != install.Container.Env["POD"] {
		t.Errorf("want the Pod whose name the manager is told, got %v", own)
	}
	if !slices.Equal(leftOut, []string{"of-the-agent", "elsewhere"}) {
		t.Errorf("left out: %q", leftOut)
	}
	if got := strings.Count(text, `"verbs":["patch"]`); got != 2 {
		t.Errorf("want the rule in its own role and in the aggregate, got it %d times", got)
	}
}

func TestPartsStandInForWhatDoesNotRender(t *testing.T) {
	ws := operator(t, fixture.Files{"config/manager/kustomization.yaml": "", "config/crd/kustomization.yaml": ""})
	install, err := Read(t.Context(), AllIn(ws), config.Rehearse{})
	fixture.Must(t, err)
	if install.Container.Namespace != "system" || len(install.CRDs) != 1 || len(install.Findings) != 1 {
		t.Errorf("got %+v", install)
	}
}

func TestRenderedManifests(t *testing.T) {
	old := operator(t, nil)
	today := operator(t, fixture.Files{"all.yaml": fixture.Read(t, old.Dir(), "config/manager/manager.yaml")})
	folders := Folders{Own: old, Today: today, Stage: old}
	install, err := Read(t.Context(), folders, config.Rehearse{Manifests: []string{"all.yaml"}, Binary: "agent"})
	fixture.Must(t, err)
	if install.Container.Labels["app"] != "agent" || len(install.CRDs) != 1 || len(install.Borrowed) != 1 {
		t.Errorf("want the named program, the CRDs of config/crd, and a word on today's file: %+v", install)
	}
}

func TestBadInput(t *testing.T) {
	for _, c := range []struct {
		manifests, text string
		want            []string
	}{
		{"none.yaml", "", []string{"none.yaml: ", "no such file"}},
		{"x.yaml", "a: [", []string{"x.yaml: ", "document 1"}},
		{"x.yaml", "{kind: ConfigMap, metadata: {name: a}}", []string{"x.yaml: there is no Deployment", "manifests:"}},
		{"x.yaml", "{kind: Deployment, metadata: {name: a}, spec: 1}", []string{"the Deployment a is malformed"}},
	} {
		ws := operator(t, fixture.Files{"x.yaml": c.text})
		fixture.Want{Error: c.want}.AssertRefusal(t, ws.Dir(), func() error {
			_, err := Read(t.Context(), AllIn(ws), config.Rehearse{Manifests: []string{c.manifests}})
			return err
		})
	}
	ws := operator(t, nil)
	fixture.Must(t, os.RemoveAll(ws.Dir()+"/config"))
	_, err := Read(t.Context(), AllIn(ws), config.Rehearse{})
	if err == nil || !fixture.HasAll(err.Error(), "config/default: ", "Helm chart") {
		t.Errorf("without config: %v", err)
	}
}

func TestAnErrorQuotesNoSecret(t *testing.T) {
	const (
		password = "Tr0ub4dor-horsebattery"
		secret   = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n"
	)
	for _, c := range []struct{ kustomization, file, says string }{
		{"", secret + "stringData: {password: *" + password + "}", "unknown anchor"},
		{"", secret + "stringData: {password: {{" + password + "}}}", "document 1"},
		{"", secret + "stringData:\n  a: b\n--- " + password, "separator"},
		{"", secret + "stringData: {password: !!int " + password + "}", "cannot decode"},
		{"resources: [a.yaml]", secret + "stringData: {password: *" + password + "}", "a.yaml"},
		{"resources: [a.yaml]", "kind: Secret\nstringData: {password: " + password + "}", "missing metadata"},
		{"secretGenerator: [{name: a, literals: [" + password + "]}]", "", "invalid literal source"},
		{"secretGenerator: [{name: a, envs: [a.yaml]}]", "A=" + password + "\xff", "invalid"},
		{"secretGenerator: [{name: a, envs: [gone.env], literals: [a=" + password + "]}]", "", "gone.env"},
		{"patches: [{target: {kind: Secret}, patch: '" + password + ": ['}]", "", "unable to parse"},
	} {
		ws := operator(t, fixture.Files{"x/kustomization.yaml": c.kustomization, "x/a.yaml": c.file})
		_, err := ReadNamed(ws, []string{"x"})
		if err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%+v: got %v", c, err)
			continue
		}
		if _, found := secrettest.Leaked(err.Error(), secrettest.Forms(password, 1, 100)); found {
			t.Errorf("got %v", err)
		}
		t.Log(err)
	}
}
