package upstream

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
)

// wantError expects Patches to fail with an error that names dir, says all of
// parts, and has the next step on an indented line of its own.
func wantError(t *testing.T, dir string, parts ...string) {
	t.Helper()
	files, err := Patches(t.Context(), dir)
	if err == nil || files != nil {
		t.Fatalf("got %d files and error %v, want only an error", len(files), err)
	}
	textOf(t, err.Error()).has(dir, "\n  ").has(parts...)
}

// Each case replaces some text in one file, which the error must name.
func TestUnrecognisedFiles(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ file, from, to, want string }{
		"not Go":            {typesFile, "package api", "pakage api", "valid Go"},
		"broken template":   {typesFile, "{{- end }}", "", "valid template"},
		"computed template": {groupFile, "= registration", "= load()", "named constant"},
		"no group marker":   {groupFile, "+groupName", "+other", "+groupName marker in the template, found 0"},
		"conditional marker": {
			groupFile, "// +groupName=", "{{ if .X }}\n// +groupName=x\n{{ end }}//",
			"outside any template condition",
		},
		"other API folder":        {groupFile, `"api", "%[version]"`, `"apis", "%[version]"`, "filepath.Join"},
		"no version variable":     {groupFile, "\tGroupVersion =", "\tGV =", "declaration of GroupVersion"},
		"group is not scaffolded": {apiScaffolderFile, "&api.Group{}, ", "", "api.Group"},
		"scaffolder lacks fs":     {apiScaffolderFile, "fs  ", "disk", "field fs"},
		"markers too far up":      {typesFile, "is a Kind.\n", "is a Kind.\n\n// More.\n", "two comment blocks"},
		"no scope marker": {
			deployImageTypesFile, "// +kube", "// +genclient\n// +kube",
			"+genclient:nonNamespaced",
		},
		"no generate rule":  {makefileFile, "generate:", "gen:", "generate rule"},
		"another generator": {makefileFile, "@echo deepcopy\n", "cg applyconfiguration\n", "in another way"},
		"target is never run": {
			makefileFile, "LOCALBIN ?=", makeTarget + ":\nLOCALBIN ?=",
			"generate rule that needs",
		},
		"other installer":    {makefileFile, "$(2)@$(3)", "$(2)", "go-install-tool"},
		"unreadable version": {initScaffolderFile, `"v0.22.4"`, "latest()", "ControllerRuntimeVersion"},
		"too old":            {initScaffolderFile, "v0.22.4", "v0.21.0", "lacks Client.Apply"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kb := standIn(t, replacing(tc.file, tc.from, tc.to))
			wantError(t, kb.dir, tc.file, tc.want)
		})
	}
}

func TestUnrecognisedLayouts(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		alter alteration
		want  []string
	}{
		"no group template": {
			alter: without(groupFile),
			want:  []string{groupFile, "this file"},
		},
		"no e2e suite": {
			alter: without("test/e2e/golang"),
			want:  []string{`"plugin go/v4"`},
		},
		"an e2e utility is missing": {
			alter: replacing("test/e2e/utils/utils.go", "Destroy", "Close"),
			want:  []string{"method Destroy"},
		},
		"a file to add exists": {
			alter: func(f folder) { f.write(docTemplateFile, "package api\n") },
			want:  []string{"no file of this name"},
		},
		"no plugins": {
			alter: without("pkg/plugins"),
			want:  []string{"not Kubebuilder's"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kb := standIn(t, tc.alter)
			wantError(t, kb.dir, tc.want...)
		})
	}
}

func TestADocTemplateThatNothingUsesDoesNotCount(t *testing.T) {
	t.Parallel()
	kb := standIn(t)
	kb.apply(kb.patches(), "0001-scaffold")
	kb.git("rm", "-q", docScaffolderFile)
	kb.git("commit", "-qm", "Stop writing doc.go")
	wantError(t, kb.dir, groupFile, "+groupName")
}

func TestNotACheckout(t *testing.T) {
	t.Parallel()
	kb := standIn(t)
	wantError(t, "", "no checkout")
	wantError(t, filepath.Join(kb.dir, "missing"), "no git commit")
	wantError(t, filepath.Join(kb.dir, "pkg"), "top folder")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Patches(ctx, kb.dir); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want it cancelled", err)
	}
}
