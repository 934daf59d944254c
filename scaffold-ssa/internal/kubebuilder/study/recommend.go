package study

import (
	"fmt"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const pluginPolicy = "Kubebuilder's policy asks for a new alpha plugin when a change breaks projects " +
	"made by a stable one. "

// Recommendation returns the advice, and what Kubebuilder's plugin policy makes of it.
func (s Study) Recommendation() (advice, policy string) {
	control := s.control()
	regressions := Regressions(s.NextSteps)
	switch {
	case control.breaks():
		advice = "Do not adopt: with every edit made, " + control.breakage() + "."
		return advice, pluginPolicy + "This change would need one."
	case !control.Flawless():
		problem, _ := control.FirstProblem()
		advice = "Adopt later: this run did not show builders that work with every edit made. " + problem
		return advice, pluginPolicy + "This run cannot say whether one is needed."
	case len(regressions) > 0:
		advice = "Adopt later: the builders work, but after the migration these fail and did not before: " +
			listOrNone(regressions) + "."
		return advice, pluginPolicy + "Until that is mended, this change would need one."
	}

	advice = fmt.Sprintf("Adopt doc.go, the rename and %s. With them the builders work on a real API server, "+
		"controller-gen's output is unchanged, and importers compile.", s.Primary())
	if other, ok := s.SufficientControllerGen(); ok {
		advice = fmt.Sprintf("Adopt the rename, but not doc.go and %s by default. They work, but %s, "+
			"which the scaffold runs already, writes working builders without doc.go.", s.Primary().Name, other)
	}
	policy = pluginPolicy + "Nothing that was tried breaks; kubebuilder alpha update was not among it."
	if len(s.NextSteps) == 0 {
		policy = pluginPolicy + "Nothing that ran broke, but later CLI commands were not tried."
	}
	if s.needsAlias() {
		advice += " Keep GroupVersion as an alias."
		policy += " The literal rename, without the alias, breaks importers and would need one."
	}
	return advice, policy
}

// SufficientControllerGen is the newest controller-gen of the study, if that does the job without doc.go.
func (s Study) SufficientControllerGen() (report.Tool, bool) {
	generators := s.Generators()
	if len(generators) < 2 {
		return report.Tool{}, false
	}
	newest := generators[1]
	hasDocGo := s.Conclusion(newest, report.EditDocGo).Result == report.DoesNotApply
	return newest, !hasDocGo && s.Row(newest, report.EditDocGo).Flawless()
}
