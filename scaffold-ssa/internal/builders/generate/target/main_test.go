package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

// The tests of this package use no real generator. Package rewrite runs the program with one, through make.

func TestFindPackages(t *testing.T) {
	const api = "// +groupName=a.example.com\npackage v1\n"
	t.Chdir(t.TempDir())
	fixture.Write(t, ".", fixture.Files{
		"apis/v1/doc.go": api, "apis/web/v1/doc.go": api, "apis/shared/types.go": "package shared\n",
		"apis/old/v1/doc.go": api, "apis/older/v1/doc.go": api, "apis/testdata/v1/doc.go": api,
		"apis/v2/doc_test.go": api, "apis/nested/doc.go": api, "apis/nested/go.mod": "module nested\n",
	})
	o := &options{skipPackages: map[string]bool{"apis/old/...": true}}
	fixture.Must(t, o.addRoot("apis:first"))
	fixture.Must(t, o.addRoot("apis/web:second"))
	fixture.Must(t, o.findPackages())
	if got := fmt.Sprint(o.trees[0].dirs, o.trees[1].dirs); got != "[apis/older/v1 apis/v1] [apis/web/v1]" {
		t.Errorf("the trees have %s", got)
	}

	fixture.Write(t, ".", fixture.Files{"api/v1/doc.go": api})
	if err := o.findPackages(); err == nil || !strings.Contains(err.Error(), "api/v1 would get no builders") {
		t.Errorf("a package outside the roots gives %v", err)
	}
}

// The generator is a script, which saves the copy of the types and answers with prepared builders.
func TestRunCopiesTypesAndRestoresNames(t *testing.T) {
	c := fixture.Load[fixture.Want](t, "testdata/copy.txtar")
	projectDir = fixture.New(t, c.Files)
	t.Chdir(projectDir)
	script := fmt.Sprintf("#!/bin/sh\ncp -R src '%[1]s/_copy' && cp -R '%[1]s/_generated' all\n", projectDir)
	generator := filepath.Join(t.TempDir(), "applyconfiguration-gen")
	fixture.Must(t, os.WriteFile(generator, []byte(script), 0o755))
	o := &options{
		generator:  generator,
		keptFields: map[string]bool{fixture.Module + "/api/v1.WidgetSpec.Kept": true},
		offered:    map[string]string{},
		withKinds:  map[string]bool{},
	}
	fixture.Must(t, o.addRoot("api:api/ac"))
	fixture.Must(t, run(t.Context(), o, []string{"api/ac"}))
	c.Header.AssertFiles(t, projectDir)
}
