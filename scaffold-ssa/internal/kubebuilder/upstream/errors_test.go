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
		"not Go": {
			file: typesFile,
			from: "package api",
			to:   "pakage api",
			want: "valid Go",
		},
		"broken template": {
			file: typesFile,
			from: "{{- end }}",
			to:   "",
			want: "valid template",
		},
		"computed template": {
			file: groupFile,
			from: "= registration",
			to:   "= load()",
			want: "named constant",
		},
		"no group marker": {
			file: groupFile,
			from: "+groupName",
			to:   "+other",
			want: "+groupName marker in the template, found 0",
		},
		"conditional marker": {
			file: groupFile,
			from: "// +groupName=",
			to:   "{{ if .X }}\n// +groupName=x\n{{ end }}//",
			want: "outside any template condition",
		},
		"other API folder": {
			file: groupFile,
			from: `"api", "%[version]"`,
			to:   `"apis", "%[version]"`,
			want: "filepath.Join",
		},
		"no version variable": {
			file: groupFile,
			from: "\tGroupVersion =",
			to:   "\tGV =",
			want: "declaration of GroupVersion",
		},
		"group is not scaffolded": {
			file: apiScaffolderFile,
			from: "&api.Group{}, ",
			to:   "",
			want: "api.Group",
		},
		"scaffolder lacks fs": {
			file: apiScaffolderFile,
			from: "fs  ",
			to:   "disk",
			want: "field fs",
		},
		"markers too far up": {
			file: typesFile,
			from: "is a Kind.\n",
			to:   "is a Kind.\n\n// More.\n",
			want: "two comment blocks",
		},
		"no scope marker": {
			file: deployImageTypesFile,
			from: "// +kube",
			to:   "// +genclient\n// +kube",
			want: "+genclient:nonNamespaced",
		},
		"no generate rule": {
			file: makefileFile,
			from: "generate:",
			to:   "gen:",
			want: "generate rule",
		},
		"another generator": {
			file: makefileFile,
			from: "@echo deepcopy\n",
			to:   "cg applyconfiguration\n",
			want: "in another way",
		},
		"target is never run": {
			file: makefileFile,
			from: "LOCALBIN ?=",
			to:   makeTarget + ":\nLOCALBIN ?=",
			want: "generate rule that needs",
		},
		"other installer": {
			file: makefileFile,
			from: "$(2)@$(3)",
			to:   "$(2)",
			want: "go-install-tool",
		},
		"unreadable version": {
			file: initScaffolderFile,
			from: `"v0.22.4"`,
			to:   "latest()",
			want: "ControllerRuntimeVersion",
		},
		"too old": {
			file: initScaffolderFile,
			from: "v0.22.4",
			to:   "v0.21.0",
			want: "lacks Client.Apply",
		},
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
