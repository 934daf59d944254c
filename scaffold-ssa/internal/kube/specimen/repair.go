package specimen

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// The search for a valid object gives up after so many requests, and on one struct after so many tries.
const (
	maxRounds   = 250
	maxAttempts = 60
)

// Judge sends fields to the server, and returns its refusal.
type Judge func(jsonobj.Object) error

// repairState is the state of the search for a value that meets one node's rules.
type repairState struct {
	// attempts are the changes left to try against so many objections.
	attempts   []attempt
	objections int
	// spent counts the tries.
	spent int
	// undo takes back the attempt that is on trial.
	undo func()
}

// Repair changes the draft until the judge accepts it, and adds as little as it can.
func (d *Draft) Repair(judge Judge) error { return d.repair(judge, onlyRequired) }

// repair returns the last refusal if it finds no valid object. Each round changes
// every node that the server objects to.
func (d *Draft) repair(judge Judge, aim extent) (err error) {
	var onTrial []*node
	for range maxRounds {
		err = judge(d.Object())
		objections := cluster.Objections(err)
		if len(objections) == 0 {
			return err
		}
		blame := d.assignBlame(objections)
		onTrial = slices.DeleteFunc(onTrial, blame.endTrial)
		for _, n := range blame.nodes {
			if !n.tryNext(blame.messages[n], aim) && !n.giveUp() {
				return err
			}
			if n.repair.undo != nil && n.on && !slices.Contains(onTrial, n) {
				onTrial = append(onTrial, n)
			}
		}
	}
	return err
}

// blame is the server's answer, by node.
type blame struct {
	// nodes are in the order of the answer.
	nodes    []*node
	messages map[*node][]string
	// rulesSkipped says that other faults kept the server from the CEL rules.
	rulesSkipped bool
}

func (d *Draft) assignBlame(objections []cluster.Objection) blame {
	b := blame{messages: map[*node][]string{}}
	for _, objection := range objections {
		if objection.IsAboutSkippedRules() {
			b.rulesSkipped = true
			continue
		}
		n := d.root.find(objection.Field)
		if b.messages[n] == nil {
			b.nodes = append(b.nodes, n)
		}
		b.messages[n] = append(b.messages[n], objection.Message)
	}
	return b
}

// endTrial keeps an attempt that has lessened the objections to its node, and undoes
// any other. It returns false if the answer does not tell, because the rules did not run.
func (b blame) endTrial(n *node) (ended bool) {
	objections := len(b.messages[n])
	switch {
	case b.rulesSkipped && objections == 0:
		return false
	case objections < n.repair.objections:
		n.repair.attempts = nil // what is left to mend needs attempts of its own
	default:
		n.repair.undo()
	}
	return true
}

// tryNext makes the next change that may satisfy the server about a node, if one is left.
func (n *node) tryNext(messages []string, aim extent) bool {
	state := &n.repair
	state.undo = nil
	state.spent++
	if !n.on {
		// It is required after all, or a plain struct sends its zero value.
		if n.banned || state.spent > maxAttempts {
			return false
		}
		n.turnOn(aim)
		return true
	}
	if n.isLeaf() {
		return n.nextCandidate()
	}

	if n.dropSecondItems(messages) {
		return true
	}
	if state.attempts == nil {
		state.attempts = n.planAttempts(messages, aim)
		state.objections = len(messages)
	}
	if len(state.attempts) == 0 || state.spent > maxAttempts {
		return false
	}
	next := state.attempts[0]
	state.attempts = state.attempts[1:]
	state.undo = next()
	return true
}

// dropSecondItems drops those that the broken rules may mind, as they are worth less than any field.
func (n *node) dropSecondItems(messages []string) (dropped bool) {
	for _, field := range n.mentionedIn(n.brokenRules(messages)) {
		if field.isSecondItem && field.on {
			field.leaveOut()
			dropped = true
		}
	}
	return dropped
}

// giveUp drops the nearest field that an object can do without, if there is one.
func (n *node) giveUp() bool {
	for at := n; at != nil; at = at.parent {
		if at.on && !at.required {
			at.on = false
			at.banned = true
			return true
		}
	}
	return false
}
