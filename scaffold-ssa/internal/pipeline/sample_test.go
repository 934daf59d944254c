package pipeline

import (
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

// The sample is the near miss of every rule but those that it is meant to show.
func TestSample(t *testing.T) {
	t.Parallel()
	c := fixture.Load[fixture.WantReport](t, "testdata/sample.txtar")
	dir := fixture.CopySample(t, fixture.Dir(t))
	got := mustMigrate(t, MigrateOptions{Options: embedded(dir), ConvertSchemeBuilder: true})
	c.Header.Assert(t, got, dir)
	if got.OK(true) {
		t.Error("a break that was asked for must still fail --strict")
	}
	for _, f := range got.Findings {
		// Every Pod template has a list that client-go's builders cannot send empty, and a struct that can be emptied.
		shown := []string{
			"go-api-requested", "update-to-convert", "cannot-send-empty", "emptied-struct", "conversion-not-run",
		}
		if !slices.Contains(shown, f.Rule) {
			t.Errorf("unwanted finding: %+v", f)
		}
	}
	for _, k := range got.Kinds {
		if k.Exercised != k.Fields {
			t.Errorf("%s: %d of %d fields exercised", k.Subject(), k.Exercised, k.Fields)
		}
	}
	if unformatted := fixture.Run(t, dir, "gofmt", "-l", "api", "internal"); unformatted != "" {
		t.Errorf("gofmt would change:\n%s", unformatted)
	}

	importLine, body, _ := strings.Cut(got.Snippet, "\n")
	fixture.Write(t, dir, c.Files.Replacing("IMPORT", importLine, "SNIPPET", body))
	// The sample's own test shows that its Kinds are still registered.
	fixture.Run(t, dir, "go", "test", "./snippet", "./api/web/v1")
}
