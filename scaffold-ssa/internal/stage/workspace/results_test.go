package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

func TestAKeptResultOpensOnlyWithItsKeyAndUndamaged(t *testing.T) {
	cache, dir := t.TempDir(), t.TempDir()
	t.Setenv("SCAFFOLD_SSA_CACHE", cache)
	fixture.Write(t, dir, fixture.Files{"go.mod": "module example.com/op\n"})
	stage, err := Open(t.Context(), dir)
	fixture.Must(t, err)
	defer stage.Close()

	const source = "package secret"
	fixture.Must(t, stage.StoreResult(Key{1}, []byte(source)))
	if got, err := stage.LoadResult(Key{1}); string(got) != source {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := stage.LoadResult(Key{2}); err == nil {
		t.Error("another key opens it")
	}
	for name, content := range fixture.Tree(t, filepath.Join(cache, resultsDir)) {
		if strings.Contains(content, source) {
			t.Errorf("%s can be read", name)
		}
		if strings.HasSuffix(name, "-d") {
			fixture.Must(t, os.Truncate(filepath.Join(cache, resultsDir, name), 20))
		}
	}
	if _, err := stage.LoadResult(Key{1}); err == nil {
		t.Error("a damaged one opens")
	}
}
