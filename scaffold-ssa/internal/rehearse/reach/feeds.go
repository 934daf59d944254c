package reach

import (
	"go/ast"
	"maps"
	"slices"
)

// feeders collects the steps that feed a call: those that give its arguments their values, and those that decide
// whether it runs.
type feeders struct {
	*Source
	steps map[*step]bool
	// guards are the steps among them that decide whether the call itself runs.
	guards []*step
	// jumps are those that can keep one of the steps from running.
	jumps  map[*step]bool
	frames map[frameKey]*frame
	done   map[task]bool
}

// frame is one call of a declared function, with the literals in it. A parameter's value is only sought in the calls
// that lead into the frame. Otherwise a shared helper would let all its callers feed each other.
type frame struct {
	frameKey
	entries []entry
	// params has the places in parameters whose values are wanted.
	params []place
}

type frameKey struct {
	function *function
	// until is the step that leads on to the call. What can only run after it does not count.
	until *step
	// isOpen says that all callers lead into the frame.
	isOpen bool
}

type entry struct {
	call *call
	from *frame
}

// task is a place, a value or a step that has been followed in a frame.
type task struct {
	frame *frame
	place place
	value value
	step  *step
}

func (s *Source) newFeeders() *feeders {
	return &feeders{Source: s, steps: map[*step]bool{}, jumps: map[*step]bool{}, frames: map[frameKey]*frame{},
		done: map[task]bool{}}
}

// feedersOf follows a write, or a call to another system.
func (s *Source) feedersOf(c *call) *feeders {
	f := s.newFeeders()
	f.leadUpTo(c.step)
	f.guards = slices.Collect(maps.Keys(f.steps))
	in := f.open(c.step.in, c.step)
	for _, v := range s.readBy(c, "") {
		f.value(in, v)
	}
	for _, target := range c.targets {
		f.whole(f.enter(in, c, target), target)
	}
	return f
}

func (f *feeders) isNew(t task) bool {
	isNew := !f.done[t]
	f.done[t] = true
	return isNew
}

func (f *feeders) frame(key frameKey) *frame {
	if f.frames[key] == nil {
		f.frames[key] = &frame{frameKey: key}
	}
	return f.frames[key]
}

func (f *feeders) open(function *function, until *step) *frame {
	return f.frame(frameKey{function: function.top(), until: until, isOpen: true})
}

// leadUpTo follows what decides whether a step runs, up through all callers.
func (f *feeders) leadUpTo(st *step) {
	in := f.open(st.in, st)
	if !f.isNew(task{frame: in}) {
		return
	}
	f.step(in, st)
	for function := st.in; ; function = function.outer.in {
		for _, c := range function.callers {
			if function.outer == nil || c.step.in.top() == in.function {
				f.leadUpTo(c.step)
			}
		}
		if function.outer == nil {
			break
		}
	}
	for _, mention := range in.function.mentions {
		f.leadUpTo(mention)
	}
}

// step adds a step, and follows the conditions around it and the jumps in front of it.
func (f *feeders) step(in *frame, st *step) {
	if st == nil || !f.isNew(task{frame: in, step: st}) {
		return
	}
	f.steps[st] = true
	f.head(in, st.above())
	if st.parent != nil && st.isClause() {
		f.head(in, st.previous())
	}
	for _, jump := range f.jumpsPast(st) {
		f.jumps[jump] = true
		f.head(in, jump.parent)
	}
}

func (f *feeders) head(in *frame, st *step) {
	f.step(in, st)
	if st != nil && st.isHead() {
		f.parts(in, st)
	}
}

// jumpsPast returns the jumps that can keep a step from running, apart from those that only pass an error on.
func (s *Source) jumpsPast(st *step) []*step {
	var jumps []*step
	for _, jump := range st.in.steps {
		isAhead := jump.isJump() && jump != st && (jump.node.Pos() < st.node.Pos() || st.in.hasGoto || st.isInLoop())
		if !isAhead || s.passesErrorOn(jump) || !jump.parent.mayPrecede(st) {
			continue
		}
		// A break or a continue only skips the rest of its loop or its switch.
		scope := jump.parent
		branch, isBranch := jump.node.(*ast.BranchStmt)
		for scope.parent != nil && !scope.isLoop() {
			scope = scope.parent
		}
		if !isBranch || branch.Label != nil || st.isWithin(scope) {
			jumps = append(jumps, jump)
		}
	}
	return jumps
}

// whole follows all steps of a function, and of those that it calls.
func (f *feeders) whole(in *frame, function *function) {
	if !f.isNew(task{frame: in, step: function.root, value: value{result: -1}}) {
		return
	}
	for _, st := range function.steps {
		if !f.matters[st] {
			continue
		}
		f.step(in, st)
		f.parts(in, st)
		for _, c := range st.calls {
			for _, target := range c.targets {
				if !c.isDynamic() {
					f.whole(f.enter(in, c, target), target)
				}
			}
		}
	}
}

// enter returns the frame in which a call runs one of its targets.
func (f *feeders) enter(from *frame, c *call, target *function) *frame {
	in := f.frame(frameKey{function: target.top()})
	if target.outer != nil && target.top() == from.function {
		return from
	} else if target.outer != nil {
		return f.open(target, nil)
	}
	if e := (entry{c, from}); !slices.Contains(in.entries, e) {
		in.entries = append(in.entries, e)
		for _, param := range slices.Clone(in.params) {
			f.argument(e, target, param)
		}
	}
	return in
}

func (f *feeders) argument(e entry, target *function, param place) {
	f.step(e.from, e.call.step)
	for _, arg := range f.arguments(e.call, target, param.variable) {
		f.value(e.from, value{arg.expr, arg.result, arg.path.then(param.path)})
	}
}
