package generate

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestEveryPartIsEmbeddedAndNoTest(t *testing.T) {
	want, _ := filepath.Glob("target/*.go")
	want = slices.DeleteFunc(want, func(name string) bool { return strings.HasSuffix(name, "_test.go") })
	if got, _ := fs.Glob(programFiles, "target/*"); len(got) == 0 || !slices.Equal(got, want) {
		t.Errorf("go:embed has %q, want %q", got, want)
	}
}
