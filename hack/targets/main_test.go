package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestEachTargetSeesItsOwnCode(t *testing.T) {
	dir := t.TempDir()
	module := fstest.MapFS{
		"go.mod":                     {Data: []byte("module example.com/m\n\ngo 1.26\n")},
		"main.go":                    {Data: []byte("package main\n\nfunc main() {}\n")},
		"apiserver/shift.go":         {Data: []byte("package p\n\nfunc f(n int) int { return n << 40 }\n")},
		"scaffold-ssa/doc.go":        {Data: []byte("package p\n")},
		"scaffold-ssa/cli_darwin.go": {Data: []byte("package p\n\nvar _ = missing\n")},
	}
	if err := os.CopyFS(dir, module); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)

	if err := vet("linux/amd64"); err != nil {
		t.Errorf("linux/amd64: %v", err)
	}
	for target, want := range map[string]string{
		"darwin/arm64": "undefined: missing",
		"linux/386":    "too small for shift",
	} {
		err := vet(target)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", target, err, want)
		}
	}
}
