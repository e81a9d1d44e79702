package chaos

// feedIsWhole requires the follower to have got each stored event, and no other but those that a standby lost. The
// second half also shows that the loss was worked out in full.
func feedIsWhole(x index, violation report) {
	// owed is how many more times the follower should have got the event.
	owed := make(map[Event]int, len(x.Feed.Stored))
	for _, e := range x.Feed.Stored {
		owed[e]++
	}
	lost := map[Event]int{}
	for _, p := range x.Promotions {
		for _, e := range p.Lost {
			lost[e]++
		}
	}
	for _, e := range x.Feed.Followed {
		switch {
		case owed[e] > 0:
			owed[e]--
		case lost[e] > 0:
			lost[e]--
		default:
			violation(never, e.Task, "the follower got %s, which is a repeat or was never stored", e)
		}
	}
	for _, e := range x.Feed.Late {
		owed[e]--
	}
	for e, n := range owed {
		if n > 0 {
			violation(never, e.Task, "the follower missed %s", e)
		}
	}
}
