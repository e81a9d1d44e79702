package records

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %s\nwant %s", what, jsonvalue.Must(got), jsonvalue.Must(want))
	}
}

func mentions(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Fatalf("%q does not mention %q", text, word)
		}
	}
}

func omits(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			t.Fatalf("%q mentions %q", text, word)
		}
	}
}

// each runs a parallel subtest for every case. The subtest's start makes it parallel.
func each[C any](t *testing.T, cases map[string]C, test func(*testing.T, C)) {
	t.Parallel()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { test(t, c) })
	}
}

// await reads until done, and shows the last reading if that never happens.
func await[T any](t *testing.T, what string, read func() T, done func(T) bool) T {
	t.Helper()
	for end := time.Now().Add(guardtest.Patience); ; time.Sleep(15 * time.Millisecond) {
		if value := read(); done(value) {
			return value
		} else if time.Now().After(end) {
			t.Fatalf("never happened: %s; last seen: %s", what, jsonvalue.Must(value))
		}
	}
}

func (w *world) handoffs(query string) []model.Handoff {
	w.t.Helper()
	return guardtest.Get[model.HandoffList](w.Owner, "/v1/handoffs?limit=200&"+query).Items
}

func (w *world) wantTask(task string, state model.TaskState) {
	w.t.Helper()
	if got := w.Owner.Task(task); got.State != state {
		w.t.Fatalf("task %s is %s, want %s: %s", task, got.State, state, jsonvalue.Must(got.Items))
	}
}

// wantUndone requires that the task is compensated, and that no person was ever asked.
func (w *world) wantUndone(task string) {
	w.t.Helper()
	w.wantTask(task, model.TaskStateCompensated)
	for _, h := range w.handoffs("task=" + task) {
		w.t.Fatalf("a needless %s handoff: %s", h.Kind, h.Reason)
	}
}

// wantIntent returns an action's latest intent, which must have the state.
func (w *world) wantIntent(action string, state model.State) model.Intent {
	w.t.Helper()
	got := w.intent(action)
	if got.State != state {
		w.t.Fatalf("the undo of %s is %s, want %s: %s", action, got.State, state, jsonvalue.Must(got))
	}
	return got
}

func (w *world) wantVerified(action string, verified bool) {
	w.t.Helper()
	equal(w.t, "verified", w.wantIntent(action, model.StateSucceeded).Verified, &verified)
}

// wantHandoff requires that the action's undo has the state and waits for a person.
func (w *world) wantHandoff(action string, state model.State) model.Handoff {
	w.t.Helper()
	intent := w.wantIntent(action, state)
	w.wantTask(intent.Task, model.TaskStatePartial)
	h := w.readHandoff(intent.Handoff)
	equal(w.t, "the handoff", fmt.Sprint(h.State, " ", h.Kind, " ", h.Owner != ""), fmt.Sprint("open ", state, " true"))
	return h
}

// readHandoff returns a handoff once its record has been read, so that its ETag stays.
func (w *world) readHandoff(id string) model.Handoff {
	w.t.Helper()
	return await(w.t, "the read of the handoff's record", func() model.Handoff { return w.Owner.Handoff(id) }, func(h model.Handoff) bool {
		return h.Object == "" || !h.CurrentReadAt.IsZero() || h.ReadProblem != ""
	})
}

// wantHonest requires one of the two true endings: the record is as it was and the task says so, or a person has it.
func (w *world) wantHonest(task, id, original string) {
	w.t.Helper()
	if w.crm.has(id, original) {
		w.wantUndone(task)
	} else if got := w.Owner.Task(task); got.State != model.TaskStatePartial || got.Handoff == "" {
		w.t.Fatalf("the task is %s, but the record is %s and was %s", got.State, jsonvalue.Must(w.crm.latest(id).fields), original)
	}
}

func (w *world) wantResults(task string, want map[string]model.Result) {
	w.t.Helper()
	got := map[string]model.Result{}
	for _, item := range w.Owner.Task(task).Items {
		got[item.Action] = item.Result
	}
	equal(w.t, "the task's results", got, want)
}

func offersUndo(h model.Handoff) bool { return slices.Contains(h.Decisions, model.DecisionNewIntent) }

// changed lists the fields that a handoff's diff shows as changed.
func changed(h model.Handoff) (names []string) {
	for _, d := range h.Diff {
		if d.Changed {
			names = append(names, d.Field)
		}
	}
	return names
}

func (w *world) awaitIntent(action string, state model.State) {
	w.t.Helper()
	await(w.t, fmt.Sprint("an undo that is ", state), func() model.Intent { return w.intent(action) }, func(i model.Intent) bool { return i.State == state })
}
