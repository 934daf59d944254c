package check

import (
	"slices"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func TestCompareFindings(t *testing.T) {
	at := func(file string, line int, message string) report.Finding {
		return report.Finding{Rule: "rule", Position: report.Position{File: file, Line: line}, Message: message}
	}
	atRef := Revision{
		Sources: gosource.Files{{Path: "a.go", Data: []byte("one\nupdate\n")}},
		Findings: []report.Finding{
			at("a.go", 2, "an update"), at("b.go", 1, "it has 300 KiB"), at("c.go", 1, "moved"), at("d.go", 1, "in v1"),
		},
	}
	today := Revision{
		Sources: gosource.Files{{Path: "a.go", Data: []byte("another update\none\nupdate\n")}},
		Findings: []report.Finding{
			at("a.go", 1, "an update"), at("a.go", 3, "an update"), at("b.go", 1, "it has 301 KiB"),
			at("e.go", 1, "moved"), at("d.go", 1, "in v2"), {Rule: "judged already", New: new(false)},
		},
	}
	marked, fixed := CompareFindings(atRef, today)
	var isNew []bool
	for _, f := range marked {
		isNew = append(isNew, *f.New)
	}
	want := []bool{true, false, false, false, true, false}
	if !slices.Equal(isNew, want) || len(fixed) != 1 || fixed[0].File != "d.go" {
		t.Errorf("new: %v; fixed: %+v", isNew, fixed)
	}
}
