package reach

// leadUpTo follows what decides whether a step runs, up through all callers.
func (f *feeders) leadUpTo(st *step) {
	if !f.isNew(task{step: st}) {
		return
	}
	top := st.in.top()
	f.step(f.frame(top, nil), st)
	if f.isForWrite {
		f.guards(st)
	}
	for function := st.in; function != nil; function = function.around() {
		for _, c := range function.callers {
			if function == top || c.step.in.top() == top {
				f.leadUpTo(c.step)
			}
		}
	}
	for _, mention := range top.mentions {
		f.leadUpTo(mention)
	}
}

func (f *feeders) step(in *frame, st *step) {
	if st != nil {
		f.steps[st] = true
		f.control(in, st)
	}
}

// control follows the conditions around a step, and the jumps in front of it.
func (f *feeders) control(in *frame, st *step) {
	if !f.isNew(task{moment: moment{frame: in}, step: st}) {
		return
	}
	heads := []*step{st.above()}
	if st.parent != nil && st.isClause() {
		heads = append(heads, st.previous())
	}
	for _, jump := range st.jumps {
		f.jumps[jump] = true
		heads = append(heads, jump.parent)
	}
	for _, head := range heads {
		if now := (moment{in, head, true}); head != nil && f.isNew(task{moment: now, step: head}) {
			f.step(in, head)
			f.condition(now)
		}
	}
}

// guards follows into objects too, for the conditions that lead straight to a write. Such a condition often compares
// the object that is wanted with the one that is there.
func (f *feeders) guards(st *step) {
	for at := st.above(); at != nil; at = at.above() {
		f.condition(f.anyCall(at))
	}
	for _, jump := range st.jumps {
		for at := jump.parent; isNear(jump, st) && !st.isWithin(at); at = at.parent {
			f.condition(f.anyCall(at))
		}
	}
}

func (f *feeders) condition(now moment) {
	if now.at.isHead() {
		f.parts(now, now.at)
	}
}
