package study

import "fmt"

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
	case !control.flawless():
		problem, _ := control.FirstProblem()
		advice = "Adopt later: this run did not show builders that work with every edit made. " + problem
		return advice, pluginPolicy + "This run cannot say whether one is needed."
	case len(regressions) > 0:
		advice = "Adopt later: the builders work, but after the migration these fail and did not before: " +
			listOrNone(regressions) + "."
		return advice, pluginPolicy + "Until that is mended, this change would need one."
	}

	advice = fmt.Sprintf("Adopt now. With every edit made, %s writes builders that a real API server accepts, "+
		"controller-gen's output is unchanged, and importers compile.", s.Primary())
	policy = pluginPolicy + "This change breaks none, so it needs none."
	if len(s.NextSteps) == 0 {
		policy = pluginPolicy + "Nothing that ran broke, but later CLI commands were not tried."
	}
	if s.needsAlias() {
		advice += " Keep GroupVersion as an alias."
		policy += " The literal rename, without the alias, breaks importers and would need one."
	}
	return advice, policy
}
