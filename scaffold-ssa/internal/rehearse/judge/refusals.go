package judge

import (
	"fmt"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var sampleRefused = DefineRule(RankRefused, "sample-refused",
	"The new CRD or a webhook refuses to let a user create, edit or delete a sample, as the old one did not.")

// judgeRefusals finds the writes of a sample's user that the server has taken under one build only.
func (j *Judgement) judgeRefusals(now Step) []Finding {
	var findings []Finding
	olds := j.FinishedByOld(now.Name)
	for _, s := range j.Samples {
		sample := s.Subject()
		wasRefused := report.CountIf(olds, func(old Step) bool { return old.Refusals[sample] != run.Refusal{} })
		wasTaken := report.CountIf(olds, func(old Step) bool { return old.Descriptions[sample] != run.Description{} })
		refusal, isRefused := now.Refusals[sample]
		_, isTaken := now.Descriptions[sample]
		name := s.Object.GetKind() + " " + s.Object.GetName()
		at := run.Location{Object: run.ID{Kind: s.Object.GetKind()}}

		var f Finding
		switch {
		case isRefused && wasTaken > 0 && wasRefused == 0:
			const format = "the server refuses %s %s: %s; not so with the old build"
			message := fmt.Sprintf(format, name, refusal.When, j.Redact.Message(refusal.Reason, 300))
			why := Explanation{
				Fix: "let the new CRD and webhooks take what the old ones did, at least in an object that exists",
			}
			f = j.NewFinding(now, sample, sampleRefused, at, message, why)
			f.causes = []string{refusalCause(refusal.Reason, s.Object.GetName())}
			if now.MayBeRefused {
				f.IfMeant = report.Note
			}
		case isTaken && wasRefused > 0 && wasTaken == 0:
			refusal = olds[0].Refusals[sample]
			const format = "the server takes %s %s; with the old build it refused that: %s"
			message := fmt.Sprintf(format, name, refusal.When, j.Redact.Message(refusal.Reason, 300))
			why := Explanation{
				Fix: "have the new CRD and webhooks refuse it too, or accept the difference if it is meant",
			}
			f = j.NewFinding(now, sample, j.Checks[now.Check].Rule, at, message, why)
			f.causes = []string{refusalCause(refusal.Reason, s.Object.GetName())}
			f.IfMeant = report.Note
		default:
			continue
		}
		f.Key += f.causes[0] + string(f.IfMeant)
		f.Observed.Old, f.Observed.New = "", ""
		f.ExplainsStep = true
		findings = append(findings, f)
	}
	return findings
}
