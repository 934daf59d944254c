// Package wire is the protocol between the tool and the observer in a manager: one line
// of JSON for each command, and one for its reply. It is compiled into the user's program,
// so it must not import more than the standard library.
package wire

import "time"

const (
	// SettingsVariable is in the manager's environment, with [Settings] as JSON.
	SettingsVariable = "SCAFFOLD_SSA_OBSERVER"
	// AuthProvider is the name by which the kubeconfig sends all clients through the observer.
	AuthProvider = "scaffold-ssa"
	// The manager inherits a pipe for each direction.
	CommandsFD, RepliesFD = 3, 4
)

// Settings are fixed for the life of a manager.
type Settings struct {
	// Host, CA and Token are what a Pod has to reach its server.
	Host, Token string
	CA          []byte

	WebhookPort int
	CertDir     string
	// Roots maps the prefixes that the project's files have in a stack trace to their folders in the project.
	Roots map[string]string
	// MemoryLimit is in bytes.
	MemoryLimit uint64
}

// Key is one item of one controller's queue.
type Key struct{ Controller, Namespace, Name string }

// Line is a line of the project's source.
type Line struct {
	File string
	Line int
}

// Action is what a command asks for.
type Action string

const (
	// Describe asks how far the manager has started.
	Describe Action = "describe"
	// Drain waits until the manager has dealt with all that the server has sent.
	Drain Action = "drain"
	// Reconcile runs a controller for a key that it has queued before.
	Reconcile Action = "reconcile"
	// Resume goes on with a reconcile whose last reply was a [Pause].
	Resume Action = "resume"
	// PauseCache keeps watch events from the cache until the next Drain, a blocked reconcile, or a conflict.
	// A reconcile's next write pauses them again.
	PauseCache Action = "pause cache"
	// FreezeCache is a PauseCache that a conflict does not end.
	FreezeCache Action = "freeze cache"
)

// Command is a request to the observer.
type Command struct {
	Action Action
	// Pings is how many round trips to the server in a row must find the manager idle to end a Drain.
	Pings int
	// Events are those that a Drain waits for first.
	Events []Event
	Key    Key
	// A reconcile is abandoned once it has blocked for Patience at one line, or at all at a line in TimedOut.
	Patience time.Duration
	TimedOut []Line
	// It is also abandoned if it is still busy after Deadline, or has created more than MaxCreated objects.
	Deadline   time.Duration
	MaxCreated int64
	// PausesAtWrites has the reconcile pause before and after each write. Fails is for a Resume before one.
	PausesAtWrites, Fails bool
	// Services are as in web.default. PodLog is what the log of any Pod holds.
	Services []string
	PodLog   string
}

// Pause is a moment in a reconcile at which the tool has the word.
type Pause struct {
	Reason Reason
	// The rest is that of a write that is about to be sent.
	Target
	Creates bool
	Stack   []Line
}

// Reason completes "the reconcile".
type Reason string

const (
	IsBlocked  Reason = "is blocked"
	WillWrite  Reason = "will write"
	HasWritten Reason = "has written"
)

// Target is what the URL of a request names.
type Target struct{ Group, Resource, Namespace, Name, Subresource string }

// Dial is a reconcile's attempt to reach a Pod.
type Dial struct {
	Key Key
	// Host is the name that it has looked up, with a dot at each end. It is empty if it has used none.
	Host string
	At   Line
}

// Event is a write that each watch of the object must have brought.
type Event struct {
	Group, Resource, Namespace string
	Labels                     map[string]string
	// Text is a value in the event: the new resourceVersion, or the UID of what was deleted.
	Text string
	// After is the last resourceVersion before a deletion. The events up to that one have the UID too.
	After string
}

// Reply has the state of the manager after a command.
type Reply struct {
	// HasManager is false until the program has made one, and Started until its controllers have their caches.
	HasManager, Started bool
	Controllers         int
	// Namespaces are those to which the cache is limited.
	Namespaces []string
	// Uncontrolled says what the observer cannot hold back, if anything.
	Uncontrolled string
	// Due are the keys that the manager's own watches have queued.
	Due []Key
	// A reconcile has either paused or ended.
	Pause *Pause
	End   End
	// Calls are the writes and refused requests since the last reply.
	Calls []Call
	// Misses are the objects that the manager has asked for in vain since the last reply.
	Misses []Miss
	Dials  []Dial
}

// Miss is a read of an object that does not exist.
type Miss struct {
	// Resource may also be the singular, or the Kind.
	Group, Resource, Namespace, Name string
}

// Ending is the way in which a reconcile has ended.
type Ending string

// Waits is an abandoned reconcile that was blocked, and Hangs one that was busy.
const (
	Done    Ending = "done"
	Requeue Ending = "requeue"
	Error   Ending = "error"
	Panic   Ending = "panic"
	Waits   Ending = "waits"
	Hangs   Ending = "hangs"
)

// End is the outcome of one reconcile.
type End struct {
	Key    Key
	Ending Ending
	// Text is that of the error or the panic.
	Text string
	// IsTerminal marks an error after which the controller would not try again.
	IsTerminal bool
	// RequeueAfter is that of its result.
	RequeueAfter time.Duration
	// Passed are the lines at which it blocked for a while, and then went on.
	Passed []Line
	// SlowAt is one of those at which it waited for long, as between the retries of a call to another system.
	SlowAt Line
	// At is where it panicked, waits or hangs.
	At Line
}

// Call is where a request came from.
type Call struct {
	// ID is the request's audit ID.
	ID string
	// Key is zero outside a reconcile.
	Key Key
	// Stack has the project's frames, the innermost first.
	Stack []Line
}
