package makefile

import (
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/semver"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

// withBlock returns a Makefile with rules in its block. ok is false if the Makefile is refused.
func withBlock(t *testing.T, text, rules string) (after File, ok bool) {
	t.Helper()
	before, err := Parse("Makefile", text)
	if err != nil {
		return File{}, false
	}
	edits, err := before.SetBlock(rules)
	if err != nil {
		return File{}, false
	}
	data, err := change.Splice([]byte(text), edits)
	fixture.Must(t, err)
	after, err = Parse("Makefile", string(data))
	if err != nil {
		t.Fatalf("%v in %q", err, data)
	}
	added, kept := strings.CutPrefix(after.WithoutBlock(), before.WithoutBlock())
	if !kept || strings.Trim(added, "\r\n") != "" {
		t.Fatalf("the project's own lines have changed from %q to %q", before.WithoutBlock(), after.WithoutBlock())
	}
	return after, true
}

func FuzzSetBlock(f *testing.F) {
	for _, seed := range []string{
		"",
		"all:\n\techo",
		"all:\r\n\r\ngenerate::\r\n",
		"X = \\\n",
		change.BOM + "a:\n",
		"# BEGIN scaffold-ssa\nold\n# END scaffold-ssa\nlast:\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, ok := withBlock(t, text, "A = 1\n")
		if !ok && (strings.Contains(text, "scaffold-ssa") || strings.Contains(text, Target)) {
			t.Skip("it has half a block, or a target of the same name")
		}
		if !first.HasBlock() {
			t.Fatalf("%q got no block", text)
		}
		if second, _ := withBlock(t, first.text, "A = 1\n"); second.text != first.text {
			t.Fatalf("a second run changes %q to %q", first.text, second.text)
		}
		third, ok := withBlock(t, first.text, "A = 2\n")
		if ok && (third.blockValue("A") != "2" || third.WithoutBlock() != first.WithoutBlock()) {
			t.Fatalf("new rules give %q", third.text)
		}
	})
}

func TestReadsTheMigratedSample(t *testing.T) {
	f, err := Parse("Makefile", fixture.Read(t, fixture.Sample()+"-ssa", "Makefile"))
	fixture.Must(t, err)
	if !slices.Equal(f.OutputDirs(), []string{"api/applyconfiguration"}) || !semver.IsValid(f.GeneratorVersion()) {
		t.Errorf("the block has %q and %q", f.OutputDirs(), f.GeneratorVersion())
	}
	options := f.CRDOptions(os.DirFS(fixture.Sample()))
	if options.MaxDescLen == nil || !options.EmbedsObjectMeta || !semver.IsValid(options.Version) {
		t.Errorf("the options for the CRDs are %+v", options)
	}
	if !slices.Equal(f.HeaderFiles(), []string{"hack/boilerplate.go.txt"}) {
		t.Errorf("the headers are %q", f.HeaderFiles())
	}
}
