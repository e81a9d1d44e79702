package console_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/access"
	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// fixture is a running guard, with methods that produce each kind of handoff.
type fixture struct {
	*guardtest.World
	t testing.TB
}

func start(t testing.TB, opts guardtest.Options) *fixture {
	t.Helper()
	opts.Edits = append(opts.Edits, "timeout: 1s", "timeout: 20s", "attempts: 6, first_delay: 200ms", "attempts: 2, first_delay: 10ms",
		"    fields: response.body\n\n# Every", "    fields: response.body\n    link: \"https://inventory.example/reservations/{{ object }}\"\n\n# Every")
	opts.ConfigEdits = append(opts.ConfigEdits, "lease: 4s", "lease: 60s")
	return &fixture{guardtest.Start(t, opts), t}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// link returns a one-time link for somebody of the inventory system's tenant.
func (w *fixture) link(subject access.Subject, groups ...string) string {
	return must(w.App.LoginLink(w.t.Context(), access.Identity{Tenant: inventory.Tenant, Subject: subject, Groups: groups}))
}

func (w *fixture) ownerLink() string { return w.link("owner-1", "owners", "reservations") }

func (w *fixture) reserve(task string) (object string) {
	return w.Agent.Act(task+"-reserve", guardtest.Reserve(task, 2)).Evidence.Object
}

func (w *fixture) reservation(id string) inventory.Reservation {
	return must(w.Inventory.Reservation(w.t.Context(), id))
}

func (w *fixture) edit(object string, qty int) { must(w.Inventory.EditQty(w.t.Context(), object, qty)) }

// handoff waits for the task's open handoff of that kind.
func (w *fixture) handoff(task string, kind model.HandoffKind) model.Handoff {
	w.t.Helper()
	var list model.HandoffList
	guardtest.Eventually(w.t, "a "+string(kind)+" handoff", func() bool {
		list = guardtest.Get[model.HandoffList](w.Owner, "/v1/handoffs?"+url.Values{"task": {task}, "kind": {string(kind)}, "state": {"open"}}.Encode())
		return len(list.Items) > 0
	})
	return w.Owner.Handoff(list.Items[0].ID)
}

func (w *fixture) undo(task string) { w.Agent.UndoTask(task+"-undo", task, guardtest.Async...) }

// conflict is the running example: the agent reserves 2, a person makes it 3, and the undo is refused.
func (w *fixture) conflict(task string) model.Handoff {
	w.edit(w.reserve(task), 3)
	w.undo(task)
	return w.handoff(task, model.HandoffKindConflict)
}

// unknown has the cancel take effect, but loses its answer while lookups are down. They stay down.
func (w *fixture) unknown(task string) model.Handoff {
	object := w.reserve(task)
	w.Inventory.DropReply(faults.Match{Method: http.MethodPatch, Path: object, Times: faults.Always})
	w.Inventory.LookupsDown()
	w.undo(task)
	return w.handoff(task, model.HandoffKindUnknown)
}

// answered has the system answer the cancel with a status, until the gate is released.
func (w *fixture) answered(task string, status int, kind model.HandoffKind) (model.Handoff, *faults.Gate) {
	gate := w.Inventory.Answer(faults.Match{Method: http.MethodPatch, Path: w.reserve(task), Times: faults.Always}, faults.Response{Status: status, Body: `{}`})
	w.undo(task)
	return w.handoff(task, kind), gate
}

func (w *fixture) irreversible(task string) model.Handoff {
	w.Agent.Act(task+"-notify", model.ActionRequest{Task: task, Step: "tell the customer", Type: "inventory.notify", Input: []byte(`{"text":"Your order is on its way."}`)})
	w.undo(task)
	return w.handoff(task, model.HandoffKindManual)
}

// partial reserves a frame, and then wheels and a saddle that build on it. The wheels were edited, so the saddle
// is undone and the frame's undo is paused.
func (w *fixture) partial(task string) (group model.Handoff, objects map[string]string) {
	objects = map[string]string{}
	for _, step := range []string{"frame", "wheels", "saddle"} {
		r := guardtest.Reserve(task, 2)
		if r.Step = "reserve " + step; step != "frame" {
			r.DependsOn = &[]string{task + "-frame"}
		}
		objects[step] = w.Agent.Act(task+"-"+step, r).Evidence.Object
	}
	w.edit(objects["wheels"], 4)
	w.Agent.UndoTask(task+"-undo", task)
	return w.handoff(task, model.HandoffKindPartial), objects
}

// sql runs a statement on the guard's database, and returns how many rows it met.
func (w *fixture) sql(statement string, args ...any) int64 {
	conn := must(pgx.Connect(w.t.Context(), w.Config.DatabaseURL))
	defer conn.Close(w.t.Context())
	return must(conn.Exec(w.t.Context(), statement, args...)).RowsAffected()
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
