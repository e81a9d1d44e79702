package e2e

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func mentions(t testing.TB, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Fatalf("%q does not mention %q", text, word)
		}
	}
}

func hides(t testing.TB, r guardtest.Response, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if bytes.Contains(r.Body, []byte(secret)) {
			t.Fatalf("the answer shows %q: %s", secret, r.Body)
		}
	}
}

// each maps a list. An empty one gives nil.
func each[T, V any](items []T, value func(T) V) (values []V) {
	for _, item := range items {
		values = append(values, value(item))
	}
	return values
}

func sorted(values []string) []string { return slices.Sorted(slices.Values(values)) }

func actionsOf(items []model.Item) []string {
	return each(items, func(i model.Item) string { return i.Action })
}

// await reads until done, and shows the last reading if that never happens.
func await[T any](t testing.TB, what string, read func() T, done func(T) bool) T {
	t.Helper()
	for end := time.Now().Add(guardtest.Patience); ; time.Sleep(25 * time.Millisecond) {
		if value := read(); done(value) {
			return value
		} else if time.Now().After(end) {
			t.Fatalf("never happened: %s; last seen: %+v", what, value)
		}
	}
}

func (w *world) awaitAction(id string, want model.State) model.Action {
	w.t.Helper()
	return await(w.t, fmt.Sprint("action ", want), func() model.Action { return w.Owner.Action(id) }, func(a model.Action) bool { return a.State == want })
}

func (w *world) awaitIntent(id string, want model.State) model.Intent {
	w.t.Helper()
	return await(w.t, fmt.Sprint("intent ", want), func() model.Intent { return w.Owner.Intent(id) }, func(i model.Intent) bool { return i.State == want })
}

// results are a task's results, by action.
type results map[string]model.Result

// awaitTask waits until the task has the state and exactly these results.
func (w *world) awaitTask(state model.TaskState, want results) model.Task {
	w.t.Helper()
	return await(w.t, fmt.Sprint("task ", state, " with ", want), func() model.Task { return w.Owner.Task(task) }, func(got model.Task) bool {
		return got.State == state && reflect.DeepEqual(resultsOf(got), want)
	})
}

// wantTask is awaitTask for a task that is at rest.
func (w *world) wantTask(state model.TaskState, want results) model.Task {
	w.t.Helper()
	got := w.Owner.Task(task)
	equal(w.t, "the task's results", resultsOf(got), want)
	equal(w.t, "the task", got.State, state)
	return got
}

func resultsOf(t model.Task) results {
	found := results{}
	for _, item := range t.Items {
		found[item.Action] = item.Result
	}
	return found
}

// awaitHandoff waits for the task's one open handoff of the kind, and checks that it has an owner and a next check.
func (w *world) awaitHandoff(kind model.HandoffKind) model.Handoff {
	w.t.Helper()
	list := func() []model.Handoff { return w.handoffs("state=open&task=" + task + "&kind=" + string(kind)) }
	return w.readHandoff(await(w.t, fmt.Sprint("one handoff of kind ", kind), list, func(hs []model.Handoff) bool { return len(hs) == 1 })[0].ID)
}

// readHandoff returns a handoff once its record has been read, so that its ETag stays.
func (w *world) readHandoff(id string) model.Handoff {
	w.t.Helper()
	h := await(w.t, "the read of the handoff's record", func() model.Handoff { return w.Owner.Handoff(id) }, func(h model.Handoff) bool {
		return !strings.HasPrefix(h.Object, "RES-") || !h.CurrentReadAt.IsZero() || h.ReadProblem != ""
	})
	if h.Owner == "" || h.NextCheckAt.IsZero() || h.Reason == "" {
		w.t.Fatalf("the handoff lacks an owner, a next check or a reason: %+v", h)
	}
	return h
}

func (w *world) wantNoOpenHandoff() {
	w.t.Helper()
	equal(w.t, "open handoffs", w.handoffs("state=open"), []model.Handoff{})
}

// changes lists a diff's changed fields, as "qty: 2 -> 3".
func changes(h model.Handoff) (lines []string) {
	for _, d := range h.Diff {
		if d.Changed {
			lines = append(lines, fmt.Sprintf("%s: %s -> %s", d.Field, d.Written, d.Current))
		}
	}
	return lines
}

// together makes n requests at once.
func together(t *testing.T, n int, request func(i int) (guardtest.Response, error)) []guardtest.Response {
	t.Helper()
	answers, errs := make([]guardtest.Response, n), make([]error, n)
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { answers[i], errs[i] = request(i) })
	}
	wg.Wait()
	for _, err := range errs {
		must(t, err)
	}
	return answers
}

// statuses counts answers by status.
func statuses(answers []guardtest.Response) map[int]int {
	counts := map[int]int{}
	for _, r := range answers {
		counts[r.Status]++
	}
	return counts
}

// background makes a request while the test goes on, and returns the function that waits for its answer.
func background(t *testing.T, request func() (guardtest.Response, error)) func() guardtest.Response {
	var answer guardtest.Response
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = request()
		done <- err
	}()
	return func() guardtest.Response {
		t.Helper()
		must(t, receive(t, "an answer", done))
		return answer
	}
}

// post is Caller.Post for a goroutine other than the test's.
func post(t testing.TB, c *guardtest.Caller, path, key string, body any) (guardtest.Response, error) {
	return c.Try(t.Context(), "POST", path, body, "Idempotency-Key", key, "Prefer", "wait=60")
}

func undoOf(action string) model.IntentRequest {
	return model.IntentRequest{Action: action, Reason: "A later step failed."}
}
