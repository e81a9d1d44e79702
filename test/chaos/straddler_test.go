package chaos_test

// straddler steers a task at a replica's stale cache. The replica commits a write that is lost, another commits a
// write of the same shape after the promotion, and the first then ends the task. If revisions were reused, it could
// not tell its own copy from the stored one.
type straddler struct {
	*agent
	stale, other *replica
	// first is the reservation that both writes amend, or nil if they make new ones.
	first *written
	lost  request
}

func (w *workload) newStraddlers(n int) (all []*straddler) {
	for i := range n {
		all = append(all, &straddler{agent: w.newAgent(), stale: w.replicas[i%len(w.replicas)], other: w.replicas[(i+1)%len(w.replicas)]})
	}
	return all
}

func (s *straddler) begin() {
	s.at = s.stale
	if made := s.act(s.reservation()); s.oneIn(2) {
		s.first = made
	}
}

func (s *straddler) next() request {
	if s.first == nil {
		return s.actionRequest(s.reservation())
	}
	return s.actionRequest(write{qty: 4 + len(s.actions), target: s.first.object})
}

func (s *straddler) writeWhatIsLost() {
	s.lost = s.next()
	s.send(s.lost)
}

func (s *straddler) carryOn() {
	s.at = s.other
	s.send(s.next())
	s.at = s.stale
	if s.oneIn(3) { // only the database may answer this, not the cache
		s.send(s.lost)
	}
	s.undoTask(1)
	s.leave()
	s.follow()
}
