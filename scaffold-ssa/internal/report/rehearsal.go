package report

// Rehearsed is what a rehearsal has covered.
type Rehearsed struct {
	Samples []Sample `json:"samples"`
	// Runs counts the scripts that were played from an empty cluster.
	Runs int `json:"runs"`
	// Writes counts the manager's calls that write to the cluster, and WritesRan those that sent a request.
	Writes    int `json:"writes"`
	WritesRan int `json:"writesRan"`
	// Limits says in sentences what the run had to do without.
	Limits []string `json:"limits"`
}

// Sample is a custom resource that a manager was given.
type Sample struct {
	// Subject is how checks name it.
	Subject string `json:"subject"`
	// File is empty for one that the search has made.
	File string `json:"file,omitempty"`
	// Children counts the objects that the new build has made for it on an empty cluster.
	Children int `json:"children"`
	// NoOps counts the requests that a reconcile of it sends at rest, and that change nothing.
	NoOps int `json:"noOps"`
}

// Observation is what a rehearsal has seen of one field, or of a whole object.
type Observation struct {
	Object string `json:"object,omitempty"`
	Path   string `json:"path,omitempty"`
	// Old and New are the values under each build: JSON, "absent", "present" or "<secret>".
	Old      string    `json:"old,omitempty"`
	New      string    `json:"new,omitempty"`
	Requests []Request `json:"requests,omitempty"`
	// Cause is the likely one.
	Cause string `json:"cause,omitempty"`
}

// Request is one of a manager's, from the audit log.
type Request struct {
	// Verb is the server's, or else "apply" or "hand-over".
	Verb   string `json:"verb"`
	Object string `json:"object"`
	// Manager is the field manager.
	Manager string `json:"manager"`
	Code    int    `json:"code"`
	// Result says what has come of it.
	Result string `json:"result"`
	// Stack has the project's lines that have sent it, the innermost first.
	Stack []Position `json:"stack,omitempty"`
}
