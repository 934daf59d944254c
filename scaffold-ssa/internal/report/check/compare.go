package check

import (
	"regexp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

// Revision holds the findings at one revision of a project, and its Go files, by which moved lines are followed.
type Revision struct {
	Findings []report.Finding
	Sources  gosource.Files
}

// CompareFindings returns today's findings with New set, and the ref's findings that are gone.
// A finding whose New is already set keeps it.
//
// It pairs findings of the same rule and field in several passes, from the strictest match to the
// loosest. Each of the ref's findings is paired only once, so a second, equal finding counts as new.
func CompareFindings(atRef, today Revision) (marked, fixed []report.Finding) {
	edits := editsBetween(atRef, today)
	// The looser matchers allow for a line that has moved, a file that has moved, and a size in the message.
	matchers := []func(old, f report.Finding) bool{
		func(old, f report.Finding) bool {
			return old.File == f.File && edits.LineAfter(old.File, old.Line) == f.Line && old.Message == f.Message
		},
		func(old, f report.Finding) bool { return old.File == f.File && old.Message == f.Message },
		func(old, f report.Finding) bool { return old.Message == f.Message },
		func(old, f report.Finding) bool {
			return old.File == f.File && sameButForNumbers(old.Message, f.Message)
		},
	}
	marked = slices.Clone(today.Findings)
	fixed = slices.Clone(atRef.Findings)
	for _, matches := range matchers {
		for i, f := range marked {
			match := slices.IndexFunc(fixed, func(old report.Finding) bool {
				return f.New == nil && old.Rule == f.Rule && old.Field == f.Field && matches(old, f)
			})
			if match >= 0 {
				marked[i].New = new(false)
				fixed = slices.Delete(fixed, match, match+1)
			}
		}
	}
	for i, f := range marked {
		if f.New == nil {
			marked[i].New = new(true)
		}
	}
	return marked, fixed
}

// number matches a number that stands alone: the 300 of "300 KiB", but not the 1 of "v1".
var number = regexp.MustCompile(`\b\d+\b`)

func sameButForNumbers(a, b string) bool {
	return number.ReplaceAllString(a, "") == number.ReplaceAllString(b, "")
}

// editsBetween returns the changes since the ref to the files in which the ref has findings.
func editsBetween(atRef, today Revision) change.Set {
	var edits change.Set
	for _, old := range atRef.Sources {
		if !slices.ContainsFunc(atRef.Findings, func(f report.Finding) bool { return f.File == old.Path }) {
			continue
		}
		if now := today.Sources.Find(old.Path); now != nil {
			edits = append(edits, change.File{Path: old.Path, Old: old.Data, New: now.Data})
		}
	}
	return edits
}
