package compile

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

func TestAFirstBuildIsAnnouncedOnce(t *testing.T) {
	for name, c := range map[string]struct {
		counts []int
		want   []string
	}{
		"cold":         {[]int{900, 700, 700, 1, 0}, []string{"Go is", "700 packages", "1 package to", "0 packages"}},
		"warm":         {[]int{0}, nil},
		"never needed": {[]int{40, 40, 40}, nil},
	} {
		var lines []string
		build := firstBuild{notify: func(line string) { lines = append(lines, line) }}
		for _, left := range c.counts {
			if build.goesOn(left) != (left > 0) {
				t.Errorf("%s: wrong end at %d", name, left)
			}
		}
		if !slices.EqualFunc(lines, c.want, strings.Contains) {
			t.Errorf("%s: got %q", name, lines)
		}
	}
}

func TestTheWatchLooksOnceInEachPeriod(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var looks []time.Duration
		look := func(context.Context) (int, error) {
			looks = append(looks, time.Since(start))
			return 40, nil
		}
		w := watch(t.Context(), look, func(string) {})
		time.Sleep(lookPeriod * 5 / 2)
		w.Stop()
		if want := []time.Duration{lookPeriod, 2 * lookPeriod}; !slices.Equal(looks, want) {
			t.Errorf("it looks after %v, want %v", looks, want)
		}
	})
}

func TestOnlyDependenciesThatGoHasNotCompiledCount(t *testing.T) {
	dir := t.TempDir()
	fixture.Write(t, dir, fixture.Files{
		"go.mod":       "module example.com/op\ngo 1.23\nrequire example.com/lib v1.0.0\n",
		"go.mod+":      "replace example.com/lib => ./lib\n",
		"op.go":        "package op\nimport _ \"example.com/lib\"\n",
		"unused/un.go": "package unused\n",
		"lib/go.mod":   "module example.com/lib\ngo 1.23\n",
		"lib/lib.go":   "package lib\n",
	})
	runner := gotool.Runner{Dir: dir}
	before, err := uncompiled(t.Context(), runner)
	fixture.Must(t, err)
	fixture.Run(t, dir, "go", "build", ".")
	after, err := uncompiled(t.Context(), runner)
	fixture.Must(t, err)
	if before != 1 || after != 0 {
		t.Errorf("got %d before the build and %d after it, want 1 and 0", before, after)
	}
}
