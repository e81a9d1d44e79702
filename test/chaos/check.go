package chaos

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/guard/internal/demo/inventory"
)

// Rule is a thing that must never happen.
type Rule string

// The rules.
const (
	Overwritten  Rule = "edit overwritten"
	SecondEffect Rule = "second effect"
	Lost         Rule = "acknowledged record lost"
	WrongState   Rule = "wrong state"
	Stranded     Rule = "stranded"
	Refused      Rule = "request refused"
	FeedWrong    Rule = "feed wrong"
	Misreported  Rule = "rollback misreported"
)

// Rules lists them in the order of a report.
var Rules = []Rule{Overwritten, SecondEffect, Lost, WrongState, Stranded, Refused, FeedWrong, Misreported}

// Finding is one case of a rule that does not hold.
type Finding struct {
	Rule Rule
	// About is the id of a write or a task, if there is one to look into.
	About, Text string
	// Excuse is set if the finding follows from what a standby lost.
	Excuse Excuse
}

// Verdict is what a history shows. Only Breaches are the guard's fault.
type Verdict struct {
	Breaches map[Rule][]Finding
	Excused  []Finding
}

// report takes a finding, with its excuse or `never`.
type report func(excuse Excuse, about, format string, args ...any)

var checks = map[Rule][]func(index, report){
	Overwritten:  {undosPreserveEdits, updatesKeepTheirVersion},
	SecondEffect: {oneEffectEach},
	Lost:         {acksAreDurable},
	WrongState:   {effectsAreRecorded, writesMatchTheLog, tasksMatchTheLog},
	Stranded:     {noWriteIsStranded, noTaskIsStranded},
	Refused:      {noRequestIsRefused},
	FeedWrong:    {feedIsWhole},
	Misreported:  {rollbacksAreNoticed, noAlarmIsFalse},
}

// Check holds the history against the rules.
func Check(h History, rules ...Rule) Verdict {
	x, v := indexOf(h), Verdict{Breaches: map[Rule][]Finding{}}
	for _, rule := range rules {
		for _, check := range checks[rule] {
			check(x, func(excuse Excuse, about, format string, args ...any) {
				if f := (Finding{rule, about, fmt.Sprintf(format, args...), excuse}); excuse == never {
					v.Breaches[rule] = append(v.Breaches[rule], f)
				} else {
					v.Excused = append(v.Excused, f)
				}
			})
		}
		slices.SortFunc(v.Breaches[rule], func(a, b Finding) int { return cmp.Compare(a.Text, b.Text) })
	}
	return v
}

// undosPreserveEdits replays each object's log. Writes form a stack, and an undo may pop only the top one, if that is
// its own forward write, and must leave what was there before it.
func undosPreserveEdits(x index, violation report) {
	for object, effects := range x.byObject {
		var standing []inventory.Effect
		for _, e := range effects {
			if e.ForwardID == "" {
				standing = append(standing, e)
				continue
			}
			if len(standing) == 0 {
				violation(never, e.RequestID, "%s undid %s on %s, where nothing stood", e.RequestID, e.ForwardID, object)
				continue
			}
			top := standing[len(standing)-1]
			standing = standing[:len(standing)-1]
			want := top.Before
			if top.Kind == inventory.KindReserve {
				want = top.After
				want.State = inventory.Cancelled
			}
			want.ETag = e.After.ETag
			if top.RequestID != e.ForwardID {
				violation(never, e.RequestID, "%s undid %s on %s over a later %s by %s", e.RequestID, e.ForwardID, object, top.Kind, top.Who)
			} else if e.After != want {
				violation(never, e.RequestID, "%s left %+v, not %+v", e.RequestID, e.After, want)
			}
		}
	}
}

func updatesKeepTheirVersion(x index, violation report) {
	for _, ack := range x.Acks {
		for _, e := range x.written[ack.ID] {
			if ack.Expected != "" && e.Before.ETag != ack.Expected {
				violation(never, ack.ID, "%s expected version %s, and wrote over %s", ack.ID, ack.Expected, e.Before.ETag)
			}
		}
	}
}

func oneEffectEach(x index, violation report) {
	steps := map[[2]string]int{}
	for id, effects := range x.written {
		if len(effects) > 1 {
			violation(never, id, "request %s took effect %d times", id, len(effects))
		}
		if action, ok := x.Actions[id]; ok {
			steps[[2]string{action.Task, action.Step}]++
		}
	}
	for id, undos := range x.undone {
		if len(undos) > 1 {
			violation(never, id, "%s was undone %d times", id, len(undos))
		}
	}
	for step, n := range steps {
		if n > 1 {
			violation(never, step[0], "step %s of %s took effect under %d ids", step[1], step[0], n)
		}
	}
}
