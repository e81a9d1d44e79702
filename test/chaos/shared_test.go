package chaos_test

import "slices"

// shareRecord makes a reservation that further tasks amend, in turn or at once. Then all are undone: newest first
// without waiting for results, or at once. Sometimes the newest is completed instead, and stands in the others' way.
func (a *agent) shareRecord() []*agent {
	all := []*agent{a}
	made := a.act(a.reservation())
	if made == nil {
		a.undoTask(1)
		return all
	}
	for range 2 + a.random.IntN(2) {
		all = append(all, a.newAgent())
	}
	last := made
	if a.oneIn(4) {
		together(all[1:], func(other *agent) { other.act(other.amendment(made)) })
		last = nil
	} else {
		for _, other := range all[1:] {
			if last = other.act(other.amendment(made)); last != nil {
				made = last
			}
		}
	}
	toUndo := all
	if last != nil && a.oneIn(6) {
		all[len(all)-1].complete()
		toUndo = all[:len(all)-1]
	}
	if a.oneIn(4) {
		together(toUndo, func(other *agent) { other.undoTask(1) })
		return all
	}
	for _, other := range slices.Backward(toUndo) {
		other.undoTask(0)
	}
	return all
}
