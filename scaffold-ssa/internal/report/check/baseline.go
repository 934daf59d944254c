package check

import (
	"regexp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

// Revision is one revision's findings, and the Go files that they may be in.
type Revision struct {
	Findings []report.Finding
	Sources  gosource.Files
}

// CompareFindings returns today's findings, each marked as new or not unless it is already, and those
// of the ref that are gone. Each of the ref's stands for one, so a second of its kind is new.
func CompareFindings(atRef, today Revision) (marked, mended []report.Finding) {
	edits := editsBetween(atRef, today)
	// The surest likeness goes first: a file may have moved, and a message may hold a size.
	likenesses := []func(old, f report.Finding) bool{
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
	mended = slices.Clone(atRef.Findings)
	for _, isLike := range likenesses {
		for i, f := range marked {
			match := slices.IndexFunc(mended, func(old report.Finding) bool {
				return f.New == nil && old.Rule == f.Rule && old.Field == f.Field && isLike(old, f)
			})
			if match >= 0 {
				marked[i].New = new(false)
				mended = slices.Delete(mended, match, match+1)
			}
		}
	}
	for i, f := range marked {
		if f.New == nil {
			marked[i].New = new(true)
		}
	}
	return marked, mended
}

// number matches one that stands alone, unlike that in the name of a version.
var number = regexp.MustCompile(`\b\d+\b`)

func sameButForNumbers(a, b string) bool {
	return number.ReplaceAllString(a, "") == number.ReplaceAllString(b, "")
}

// editsBetween has the files in which the ref has findings.
func editsBetween(atRef, today Revision) change.Set {
	var edits change.Set
	for _, old := range atRef.Sources {
		if !slices.ContainsFunc(atRef.Findings, func(f report.Finding) bool { return f.File == old.Path }) {
			continue
		}
		if i := slices.IndexFunc(today.Sources, func(f *gosource.File) bool { return f.Path == old.Path }); i >= 0 {
			edits = append(edits, change.File{Path: old.Path, Old: old.Data, New: today.Sources[i].Data})
		}
	}
	return edits
}
