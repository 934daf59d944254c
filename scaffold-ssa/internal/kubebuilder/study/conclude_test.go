package study

import (
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// wrong lists the questions of a trial that are not answered Yes.
type wrong map[report.Question]report.Answer

// trial returns a row with these answers. The problem of a question is the question's name.
func (w wrong) trial(leftOut report.Edit) report.Trial {
	row := report.Trial{LeftOut: leftOut, Problems: map[report.Question]string{}}
	answer := func(question report.Question) report.Answer {
		if w[question] == "" {
			return report.Yes
		}
		if w[question] != report.Untried {
			row.Problems[question] = string(question)
		}
		return w[question]
	}
	row.Builders, row.Compiles = answer(report.AskBuilders), answer(report.AskCompiles)
	row.APIVersion, row.Scope = answer(report.AskAPIVersion), answer(report.AskScope)
	row.OnlySet, row.Accepted = answer(report.AskOnlySet), answer(report.AskAccepted)
	row.Same = map[report.Output]report.Answer{report.OutputCRD: answer(report.AskUnchanged)}
	row.Importer = answer(report.AskImporter)
	return row
}

var (
	wrongVersion = wrong{report.AskAPIVersion: report.No}
	sendsMore    = wrong{report.AskOnlySet: report.No}
	limited      = wrong{report.AskOnlySet: report.InPart}
	noServer     = wrong{report.AskAccepted: report.Untried}
	breaksUsers  = wrong{report.AskImporter: report.No}
)

func TestConclusions(t *testing.T) {
	for _, c := range []struct {
		leftOut          report.Edit
		control, without wrong
		want             string
	}{
		{report.EditDocGo, nil, nil, "not necessary: the builders work without it"},
		{report.EditDocGo, nil, wrongVersion, "necessary: without it, apiVersionRight"},
		{report.EditMapping, nil, limited, "necessary: without it, sendsOnlySet"},
		{report.EditMapping, limited, sendsMore, "necessary: without it, sendsOnlySet"},
		{report.EditAlias, nil, breaksUsers, "breaking: without it, importerCompiles"},
		{report.EditRename, breaksUsers, nil, "breaking: with it, importerCompiles"},
		{report.EditScope, nil, noServer, "undecided: no server judged the builders"},
		{report.EditScope, sendsMore, sendsMore, "undecided: even with every edit, sendsOnlySet"},
		{report.EditDocGo, sendsMore, sendsMore,
			"not necessary: the apiVersion is right without it, and nothing else gets worse"},
	} {
		got := conclude(&report.Study{Rows: []report.Trial{
			c.control.trial(report.Nothing), c.without.trial(c.leftOut), wrongVersion.trial(report.Everything),
		}})
		if len(got) != 1 || string(got[0].Result)+": "+got[0].Because != c.want {
			t.Errorf("%v with %s and %v without: got %+v, want %q", c.control, c.leftOut, c.without, got, c.want)
		}
	}
}

func TestResultFollowsTheControl(t *testing.T) {
	for _, c := range []struct {
		control wrong
		want    report.Status
	}{
		{nil, report.Passed},
		{noServer, report.Skipped},
		{limited, report.Limited},
		{wrong{report.AskOnlySet: report.InPart, report.AskAccepted: report.No}, report.Failed},
		{wrong{report.AskOnlySet: report.InPart, report.AskUnchanged: report.No}, report.Failed},
	} {
		rows := []report.Trial{c.control.trial(report.Nothing), wrongVersion.trial(report.EditDocGo)}
		if got := Result(&report.Study{Rows: rows}); got.Status != c.want {
			t.Errorf("%v: got %+v, want %s", c.control, got, c.want)
		}
	}
}

func TestOnlyACommandThatWorkedBeforeCanFail(t *testing.T) {
	works, fails := report.Attempt{Works: true}, report.Attempt{}
	for want, steps := range map[report.Status][]report.NextStep{
		report.Passed:  {{Before: works, After: works}, {Before: fails, After: fails}},
		report.Failed:  {{Before: works, After: works}, {Before: works, After: fails}},
		report.Skipped: {{Before: fails, After: fails}},
	} {
		if got := nextStepsResult(report.Claim{}, steps); got.Status != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}
