package reach

import "slices"

// feeders collects the steps that feed a call: those that give its arguments their values, and those that decide
// whether it runs.
type feeders struct {
	*Source
	steps map[*step]bool
	// fields has the steps that feed the call only with some fields of a composite literal.
	fields map[*step][]value
	// jumps are those that can keep one of the steps from running.
	jumps  map[*step]bool
	frames map[frameKey]*frame
	done   map[task]bool
	// isForWrite says that the call is a write, whose conditions are followed further.
	isForWrite bool
}

// frame is a declared function, with the literals in it, as one call runs it. A parameter's value is only sought in
// that call. Otherwise a shared helper would let all its callers feed each other.
type frame struct {
	frameKey
	// entries are the moments at which the call is made, and params the places in parameters whose values are wanted.
	entries []moment
	params  []wanted
}

// wanted is a place in a parameter. isAside is as in [moment].
type wanted struct {
	place
	isAside bool
}

type frameKey struct {
	function *function
	// call is nil if any call may be the one.
	call *call
}

// moment is when a value is wanted. What can only run after its step does not count. With no step, all does.
type moment struct {
	*frame
	at *step
	// isAside marks the value of a condition that does not lead straight to the write. It is not followed into
	// objects, or into functions that write, or all of a reconcile would feed all else. What has changed in an object
	// is seen when that object is written.
	isAside bool
}

// task is a place, a value or a step that has been followed.
type task struct {
	moment
	place place
	value value
	step  *step
	// isWhole marks the task of following all steps of a function.
	isWhole bool
}

func (s *Source) newFeeders() *feeders {
	return &feeders{
		Source: s, steps: map[*step]bool{}, fields: map[*step][]value{}, jumps: map[*step]bool{},
		frames: map[frameKey]*frame{}, done: map[task]bool{},
	}
}

// feedersOf follows a write, or a call to another system.
func (s *Source) feedersOf(c *call) *feeders {
	f := s.newFeeders()
	f.isForWrite = c.isWrite
	f.leadUpTo(c.step)
	now := f.anyCall(c.step)
	if !f.difference(now, c) {
		for _, v := range s.readBy(c, "") {
			f.value(now, v)
		}
	}
	if c.method != nil {
		f.value(now, s.receiver(c))
	}
	for _, target := range c.targets {
		f.whole(f.enter(now, c, target).frame, target)
	}
	return f
}

func (f *feeders) isNew(t task) bool {
	isNew := !f.done[t]
	f.done[t] = true
	return isNew
}

func (f *feeders) frame(function *function, c *call) *frame {
	key := frameKey{function.top(), c}
	if f.frames[key] == nil {
		f.frames[key] = &frame{frameKey: key}
	}
	return f.frames[key]
}

// anyCall returns the moment of a step in any call of its function.
func (f *feeders) anyCall(st *step) moment { return moment{frame: f.frame(st.in, nil), at: st} }

// whole follows all steps of a function, and of those that it calls.
func (f *feeders) whole(in *frame, function *function) {
	if !f.isNew(task{moment: moment{frame: in}, step: function.root, isWhole: true}) {
		return
	}
	for _, st := range function.steps {
		if !f.matters[st] {
			continue
		}
		f.step(in, st)
		f.parts(moment{frame: in, at: st}, st)
		for _, c := range st.calls {
			for _, target := range c.targets {
				if !c.isDynamic() {
					f.whole(f.enter(moment{frame: in, at: st}, c, target).frame, target)
				}
			}
		}
	}
}

// enter returns the moment at which the target of a call returns.
func (f *feeders) enter(now moment, c *call, target *function) moment {
	if target.outer != nil && target.top() == now.function {
		return now
	} else if target.outer != nil {
		return moment{frame: f.frame(target, nil), isAside: now.isAside}
	}
	in := f.frame(target, c)
	if !slices.Contains(in.entries, now) {
		in.entries = append(in.entries, now)
		for _, param := range slices.Clone(in.params) {
			f.argument(now, c, param)
		}
	}
	return moment{frame: in, isAside: now.isAside}
}

func (f *feeders) argument(now moment, c *call, param wanted) {
	now.isAside = now.isAside || param.isAside
	for _, arg := range f.arguments(c, f.parameters[param.variable], param.variable) {
		f.value(now, value{arg.expr, arg.result, arg.path.then(param.path)})
	}
}

func (f *feeders) parameter(now moment, function *function, p place) {
	if !f.isNew(task{moment: moment{now.frame, nil, now.isAside}, place: p, step: function.root}) {
		return
	}
	f.step(now.frame, function.root)
	if function.outer == nil && now.call != nil {
		now.params = append(now.params, wanted{p, now.isAside})
		for _, entry := range slices.Clone(now.entries) {
			f.argument(entry, now.call, wanted{p, now.isAside})
		}
		return
	}
	for _, c := range function.callers {
		f.step(f.frame(c.step.in, nil), c.step)
		f.argument(f.anyCall(c.step), c, wanted{p, now.isAside})
	}
	// A library passes a literal the values that it was given beside it, as slices.IndexFunc does.
	if function.outer != nil && len(function.callers) == 0 {
		f.parts(now, function.outer)
	}
	// A library calls Reconcile on a value that was made elsewhere, so any value of that type may be the one.
	if field, rest := f.stateIn(p); field != nil && function.isEntry {
		f.place(now, place{field, rest})
	}
}
