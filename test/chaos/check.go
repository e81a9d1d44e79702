package chaos

import (
	"fmt"
	"slices"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/model"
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
)

// Rules lists them in the order of a report.
var Rules = []Rule{Overwritten, SecondEffect, Lost, WrongState, Stranded}

type report func(format string, args ...any)

var checks = map[Rule][]func(index, report){
	Overwritten:  {undosPreserveEdits, updatesKeepTheirVersion},
	SecondEffect: {oneEffectEach},
	Lost:         {acksAreDurable},
	WrongState:   {effectsAreRecorded, writesMatchTheLog, tasksMatchTheLog},
	Stranded:     {noWriteIsStranded, noTaskIsStranded},
}

// Check returns the violations of each rule that the history has.
func Check(h History) map[Rule][]string {
	x, found := indexOf(h), map[Rule][]string{}
	for rule, list := range checks {
		for _, check := range list {
			check(x, func(format string, args ...any) { found[rule] = append(found[rule], fmt.Sprintf(format, args...)) })
		}
		slices.Sort(found[rule])
	}
	return found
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
				violation("%s undid %s on %s, where nothing stood", e.RequestID, e.ForwardID, object)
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
				violation("%s undid %s on %s over a later %s by %s", e.RequestID, e.ForwardID, object, top.Kind, top.Who)
			} else if e.After != want {
				violation("%s left %+v, not %+v", e.RequestID, e.After, want)
			}
		}
	}
}

func updatesKeepTheirVersion(x index, violation report) {
	for _, ack := range x.Acks {
		for _, e := range x.written[ack.ID] {
			if ack.Expected != "" && e.Before.ETag != ack.Expected {
				violation("%s expected version %s, and wrote over %s", ack.ID, ack.Expected, e.Before.ETag)
			}
		}
	}
}

func oneEffectEach(x index, violation report) {
	steps := map[[2]string]int{}
	for id, effects := range x.written {
		if len(effects) > 1 {
			violation("request %s took effect %d times", id, len(effects))
		}
		if action, ok := x.Actions[id]; ok {
			steps[[2]string{action.Task, action.Step}]++
		}
	}
	for id, undos := range x.undone {
		if len(undos) > 1 {
			violation("%s was undone %d times", id, len(undos))
		}
	}
	for step, n := range steps {
		if n > 1 {
			violation("step %s of %s took effect under %d ids", step[1], step[0], n)
		}
	}
}

func acksAreDurable(x index, violation report) {
	undoRequested := map[string]bool{}
	for _, ack := range x.Acks {
		state, found := x.Tasks[ack.ID]
		switch ack.Kind {
		case ActionRecorded:
			checkAckedWrite(ack, x.Actions, violation)
		case IntentRecorded:
			checkAckedWrite(ack, x.Intents, violation)
		default:
			undoRequested[ack.ID] = undoRequested[ack.ID] || ack.Kind == TaskUndoRequested
			if !found || ack.Kind == TaskCompleted && state != model.TaskStateCompleted {
				violation("the %s of %s was acknowledged, and the task is %q", ack.Kind, ack.ID, state)
			}
		}
	}
	intents := x.intentsByAction()
	for id, action := range x.Actions {
		if undoRequested[action.Task] && action.State == model.StateSucceeded && len(intents[id]) == 0 {
			violation("the compensation of %s was acknowledged, and %s has no intent", action.Task, id)
		}
	}
}

func checkAckedWrite(ack Ack, writes map[string]Write, violation report) {
	switch w, found := writes[ack.ID]; {
	case !found:
		violation("%s %s is gone", ack.Kind, ack.ID)
	case !live(ack.State) && (w.State != ack.State || w.Version != ack.Version):
		violation("%s %s was acknowledged as %s %s, and is now %s %s", ack.Kind, ack.ID, ack.State, ack.Version, w.State, w.Version)
	}
}
