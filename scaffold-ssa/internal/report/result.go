package report

// Status is how a check ended.
type Status string

const (
	Passed Status = "passed"
	// Limited means that the check passed with exceptions, which its reason or the findings name.
	Limited Status = "limited"
	Skipped Status = "skipped"
	Failed  Status = "failed"
)

// Claim identifies one check of one subject, such as a Kind. Its methods make the check's Result.
type Claim struct {
	// ID names the check, and is stable.
	ID      string `json:"id"`
	Subject string `json:"subject"`
}

// Result is the outcome of a check, with the reason for it.
type Result struct {
	Claim
	Status Status `json:"status"`
	Reason string `json:"reason"`
	// DecidedBy is set if the check did not pass because of findings, and Reason adds nothing to them.
	DecidedBy Decider `json:"decidedBy,omitempty"`
}

// Decider says which findings kept a check from passing.
type Decider string

const (
	// OpenFindings are findings that the project has yet to deal with.
	OpenFindings Decider = "findings"
	// WaivedFindings are findings that the project's config accepts, lowers in severity or turns off.
	WaivedFindings Decider = "config"
)

func (r Result) By(decider Decider) Result {
	r.DecidedBy = decider
	return r
}

func (c Claim) result(status Status, reason string) Result {
	return Result{Claim: c, Status: status, Reason: reason}
}

// Passed returns the result of a check that the evidence confirms.
func (c Claim) Passed(evidence string) Result { return c.result(Passed, evidence) }

// Limited returns the result of a check that passed with exceptions.
func (c Claim) Limited(exceptions string) Result { return c.result(Limited, exceptions) }

// Skipped returns the result of a check that did not run.
func (c Claim) Skipped(reason string) Result { return c.result(Skipped, reason) }

// Failed returns the result of a check that the evidence refutes.
func (c Claim) Failed(reason string) Result { return c.result(Failed, reason) }
