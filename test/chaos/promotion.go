package chaos

import (
	"slices"
	"strings"
	"time"
)

// Promotion is one failover to a standby that lagged.
type Promotion struct {
	// Lagged is when the standby stopped receiving, and Killed when the primary died.
	Lagged, Killed time.Time
	// Lost holds the events that the old primary had committed and the standby lacked, oldest first.
	Lost []Event
	// LostTasks are those of which the standby had nothing.
	LostTasks []string
	// Unknown holds the writes that were `unknown` on the standby.
	Unknown []string
	// Noticed is how much each sign of a rollback rose after it.
	Noticed Notices
}

// Notices counts the ways in which the replicas tell of a rollback.
type Notices struct{ LogLines, Counter, AuditEvents int }

// Complete reports that each way was used.
func (n Notices) Complete() bool { return n.LogLines > 0 && n.Counter > 0 && n.AuditEvents > 0 }

func rollbacksAreNoticed(x index, violation report) {
	for i, p := range x.Promotions {
		if len(p.Lost) > 0 && !p.Noticed.Complete() {
			violation(never, "", "promotion %d lost %d events, and its signs are %+v", i+1, len(p.Lost), p.Noticed)
		}
	}
}

// noAlarmIsFalse allows each replica one for each promotion. A crash loses nothing, and must raise none.
func noAlarmIsFalse(x index, violation report) {
	if x.Alarms > x.Replicas*len(x.Promotions) {
		violation(never, "", "%d replicas told of %d rollbacks in %d promotions", x.Replicas, x.Alarms, len(x.Promotions))
	}
}

// fact is something about a write or a task that a standby can lose.
type fact struct {
	// kind is an event's type, or one of the constants below.
	kind, id string
}

const (
	writeRecorded = "the write was recorded"
	writeSent     = "the write was sent"
	writeSettled  = "a write of the task was settled"
	taskStarted   = "the task was started"
)

// loss holds, for each lost fact, the epochs in which it was true until a promotion.
type loss map[fact][]Epoch

func lossOf(promotions []Promotion) loss {
	l := loss{}
	for i, p := range promotions {
		add := func(kind, id string) { l[fact{kind, id}] = append(l[fact{kind, id}], Epoch(i)) }
		for _, task := range p.LostTasks {
			add(taskStarted, task)
		}
		// The standby knows of a send if it has one open or unaccounted for. The guard must then find out the rest.
		knownSent := map[string]bool{}
		for _, id := range p.Unknown {
			knownSent[id] = true
		}
		for _, e := range p.Lost {
			switch subject, what, _ := strings.Cut(e.Type, "."); {
			case what == "recorded":
				add(writeRecorded, e.write())
			case e.Type == "attempt.started" && !knownSent[e.write()]:
				add(writeSent, e.write())
			case e.Type == "attempt.finished", what == "unknown":
				knownSent[e.write()] = true
			case subject == "action", subject == "intent":
				add(e.Type, e.write())
				add(writeSettled, e.Task)
			case subject == "task":
				add(e.Type, e.Task)
			}
		}
	}
	return l
}

func (l loss) ever(kind, id string) bool { return len(l[fact{kind, id}]) > 0 }

// since reports that the fact was lost at the end of the epoch, or of a later one.
func (l loss) since(epoch Epoch, kind, id string) bool {
	return slices.ContainsFunc(l[fact{kind, id}], func(e Epoch) bool { return e >= epoch })
}

// before reports that the fact was lost before the epoch began.
func (l loss) before(epoch Epoch, kind, id string) bool {
	return slices.ContainsFunc(l[fact{kind, id}], func(e Epoch) bool { return e < epoch })
}

// LostWrites counts the writes whose record the standbys lost, and those that kept it and lost a send.
func LostWrites(promotions []Promotion) (records, sends int) {
	l := lossOf(promotions)
	for f := range l {
		switch {
		case f.kind == writeRecorded:
			records++
		case f.kind == writeSent && !l.ever(writeRecorded, f.id):
			sends++
		}
	}
	return records, sends
}
