package compile

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

func TestOnlyAFallingCountIsReported(t *testing.T) {
	const fails = -1
	for name, c := range map[string]struct {
		counts []int
		polls  int
		want   []string
	}{
		"cold":         {[]int{900, 700, fails, 700, 1, 0}, 6, []string{"Go is", "700 pack", "1 package ", "0 pack"}},
		"warm":         {[]int{0}, 1, nil},
		"never needed": {[]int{40}, 8, nil},
	} {
		synctest.Test(t, func(t *testing.T) {
			// Only a count of zero ends the polling before this deadline, which allows eight polls.
			ctx, cancel := context.WithTimeout(t.Context(), pollInterval*17/2)
			defer cancel()
			var lines []string
			polls := 0
			count := func() (int, error) {
				polls++
				if left := c.counts[min(polls, len(c.counts))-1]; left != fails {
					return left, nil
				}
				return 0, io.EOF
			}
			poll(ctx, count, func(line string) { lines = append(lines, line) })
			if !slices.EqualFunc(lines, c.want, strings.Contains) || polls != c.polls {
				t.Errorf("%s: got %q after %d polls", name, lines, polls)
			}
		})
	}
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
