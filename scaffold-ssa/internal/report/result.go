package report

// Status is how a check ended.
type Status string

// The statuses. Limited means that the check holds but for what findings name.
const (
	Passed  Status = "passed"
	Limited Status = "limited"
	Skipped Status = "skipped"
	Failed  Status = "failed"
)

// Claim is what a check sets out to show about one subject.
type Claim struct {
	// ID names the check, and is stable.
	ID      string `json:"id"`
	Subject string `json:"subject"`
}

// Result is a claim with the evidence for or against it.
type Result struct {
	Claim
	Status Status `json:"status"`
	Reason string `json:"reason"`
	// DecidedBy is empty unless findings say all that the reason does.
	DecidedBy Decider `json:"decidedBy,omitempty"`
}

// Decider is what has kept a check from passing.
type Decider string

const (
	// OpenFindings are those that the project has yet to deal with.
	OpenFindings Decider = "findings"
	// WaivedFindings are those that the project has accepted, lowered or turned off.
	WaivedFindings Decider = "config"
)

// By returns the result with its decider.
func (r Result) By(decider Decider) Result {
	r.DecidedBy = decider
	return r
}

func (c Claim) ends(status Status, reason string) Result {
	return Result{Claim: c, Status: status, Reason: reason}
}

// Passed is the result of a claim that evidence has shown.
func (c Claim) Passed(evidence string) Result { return c.ends(Passed, evidence) }

// Limited is the result of a claim that holds with exceptions.
func (c Claim) Limited(exceptions string) Result { return c.ends(Limited, exceptions) }

// Skipped is the result of a claim that was not put to the test.
func (c Claim) Skipped(reason string) Result { return c.ends(Skipped, reason) }

// Failed is the result of a claim that was shown to be false.
func (c Claim) Failed(reason string) Result { return c.ends(Failed, reason) }
