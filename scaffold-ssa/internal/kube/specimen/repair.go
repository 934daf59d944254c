package specimen

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// A search gives up after maxRounds requests, and gives up on one node after maxAttempts tries.
const (
	maxRounds   = 250
	maxAttempts = 60
)

// Judge sends fields to the server. It returns nil if the server accepts them, and otherwise the server's error.
type Judge func(jsonobj.Object) error

// repairState is the progress of the search on one node.
type repairState struct {
	// attempts are the changes left to try. objections is the number of errors for which they were planned.
	attempts   []attempt
	objections int
	tries      int
	// undo reverts the latest attempt.
	undo func()
}

// Repair changes the draft until the judge accepts it. A field that it adds gets only its required children.
func (d *Draft) Repair(judge Judge) error { return d.repair(judge, onlyRequired) }

// repair changes the draft until the judge accepts it, or returns the last refusal. Each round sends one request, and
// changes every node that the server objects to.
func (d *Draft) repair(judge Judge, fill fillMode) (err error) {
	// pending are the nodes whose latest attempt the server has not yet judged.
	var pending []*node
	for range maxRounds {
		err = judge(d.Object())
		objections := cluster.Objections(err)
		if len(objections) == 0 {
			return err
		}
		errs := d.errorsByNode(objections)
		pending = slices.DeleteFunc(pending, errs.keepOrUndo)
		for _, n := range errs.nodes {
			if !n.tryNext(errs.messages[n], fill) && !n.dropNearestOptional() {
				return err
			}
			if n.repair.undo != nil && n.on && !slices.Contains(pending, n) {
				pending = append(pending, n)
			}
		}
	}
	return err
}

// nodeErrors holds the server's validation errors, grouped by the node that each is about.
type nodeErrors struct {
	// nodes are in the order of the errors.
	nodes    []*node
	messages map[*node][]string
	// rulesSkipped is true if the server did not run the CEL rules, because of other errors.
	rulesSkipped bool
}

func (d *Draft) errorsByNode(objections []cluster.Objection) nodeErrors {
	e := nodeErrors{messages: map[*node][]string{}}
	for _, objection := range objections {
		if objection.IsAboutSkippedRules() {
			e.rulesSkipped = true
			continue
		}
		n := d.root.find(objection.Field)
		if e.messages[n] == nil {
			e.nodes = append(e.nodes, n)
		}
		e.messages[n] = append(e.messages[n], objection.Message)
	}
	return e
}

// keepOrUndo keeps a node's latest attempt if the node now has fewer errors, and reverts it otherwise. It returns false
// if that is not known yet, because the CEL rules did not run.
func (e nodeErrors) keepOrUndo(n *node) (ended bool) {
	objections := len(e.messages[n])
	switch {
	case e.rulesSkipped && objections == 0:
		return false
	case objections < n.repair.objections:
		n.repair.attempts = nil // plan new attempts for the remaining errors
	default:
		n.repair.undo()
	}
	return true
}

// tryNext makes the next change that may fix a node's errors. It returns false if no change is left.
func (n *node) tryNext(messages []string, fill fillMode) bool {
	state := &n.repair
	state.undo = nil
	state.tries++
	if !n.on {
		// The server objects to an absent field: it is required after all, or a plain struct sends its zero value.
		if n.banned || state.tries > maxAttempts {
			return false
		}
		n.turnOn(fill)
		return true
	}
	if n.isLeaf() {
		return n.nextCandidate()
	}

	if n.dropSecondItems(messages) {
		return true
	}
	if state.attempts == nil {
		state.attempts = n.planAttempts(messages, fill)
		state.objections = len(messages)
	}
	if len(state.attempts) == 0 || state.tries > maxAttempts {
		return false
	}
	next := state.attempts[0]
	state.attempts = state.attempts[1:]
	state.undo = next()
	return true
}

// dropSecondItems drops the extra items of the collections that the broken rules mention. That is tried first, since
// losing such an item matters less than losing a field.
func (n *node) dropSecondItems(messages []string) (dropped bool) {
	for _, field := range n.mentionedIn(n.brokenRules(messages)) {
		if field.isSecondItem && field.on {
			field.ban()
			dropped = true
		}
	}
	return dropped
}

// dropNearestOptional drops n, or else its nearest optional ancestor, for good. It returns false if all are required.
func (n *node) dropNearestOptional() bool {
	for at := n; at != nil; at = at.parent {
		if at.on && !at.required {
			at.ban()
			return true
		}
	}
	return false
}
