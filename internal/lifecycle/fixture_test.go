package lifecycle_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

const missingTimeout = 5 * time.Minute

var (
	agent = access.Identity{Subject: "agent"}
	owner = access.Identity{Subject: "owner"}
)

// fixture is one task on the inventory connector, with no database and no network: a test plays both.
type fixture struct {
	*testing.T
	task *task.Task
	env  task.Env
	// calls are all that were started, and latest is where those of the last change begin.
	calls  []task.Call
	latest int
}

// inventoryWith loads the inventory connector, with each old text replaced by the new one after it.
func inventoryWith(t *testing.T, edits ...string) *connector.Set {
	t.Helper()
	text := string(inventory.Connector)
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(text, edits[i]) {
			t.Fatalf("the connector has no %q", edits[i])
		}
		text = strings.ReplaceAll(text, edits[i], edits[i+1])
	}
	path := filepath.Join(t.TempDir(), "inventory.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	set, err := connector.Load([]string{path}, func(string) (string, bool) { return "http://127.0.0.1:1", true })
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// reload replaces the connectors, as a replica does.
func (s *fixture) reload(set *connector.Set) {
	s.env.Connectors, s.env.ConnectorsReducedAt = set, s.env.Now
}

func newFixture(t *testing.T, edits ...string) *fixture {
	t.Helper()
	connectors := inventoryWith(t, edits...)
	policy := &access.Policy{}
	for _, principal := range []string{"sub:agent", "sub:owner"} {
		policy.Grants = append(policy.Grants, access.Grant{
			Principal: principal, Systems: []wire.SystemName{access.AllSystems}, Tasks: access.AnyTask,
			Permissions: []access.Permission{access.Read, access.Act, access.Compensate, access.Resolve},
		})
	}
	ids := 0
	return &fixture{T: t, task: task.New(task.Key{Tenant: "tenant-demo", ID: "T-71"}), env: task.Env{
		Now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), Policy: policy, Connectors: connectors,
		Settings: &task.Settings{Lease: 4 * time.Second, TaskDeadline: 24 * time.Hour, WatchUnknown: time.Hour, CheckAfter: time.Hour, ActionsPerTask: 10, MissingConnectorTimeout: missingTimeout},
		NewID:    func() string { ids++; return strconv.Itoa(ids) },
		Jitter:   func() float64 { return 0 },
		Outage:   func(*connector.System) *task.Outage { return nil },
		Reserve:  func(*connector.System, task.Load) bool { return true },
	}}
}

func (s *fixture) change(actor access.Identity, rule func(*task.Tx) error) {
	s.Helper()
	env := s.env
	env.Actor = actor
	tx := task.Begin(s.task, &env)
	if err := rule(tx); err != nil {
		s.Fatal(err)
	}
	if err := lifecycle.Finish(tx, func([]task.HistoryQuery) (task.Histories, error) { return nil, nil }); err != nil { // no other task has written
		s.Fatal(err)
	}
	s.latest, s.calls = len(s.calls), append(s.calls, tx.Changes().Calls...)
}

func (s *fixture) act(r evidence.Request) *task.Write {
	s.Helper()
	r.Mode = cmp.Or(r.Mode, task.Execute)
	s.change(agent, func(tx *task.Tx) error {
		_, _, err := lifecycle.Act(tx, r)
		return err
	})
	return s.task.Writes[r.ID]
}

func reserve(id wire.WriteID) evidence.Request {
	return evidence.Request{ID: id, Type: "inventory.reserve", Input: json.RawMessage(`{"qty":2}`)}
}

func amend(id wire.WriteID, object string) evidence.Request {
	return evidence.Request{ID: id, Type: "inventory.amend", Input: json.RawMessage(`{"qty":3,"reservation":"` + object + `"}`)}
}

// applied is a system's answer that shows a reservation.
func applied(object wire.ObjectID, version string) wire.Observation {
	return wire.Observation{
		Outcome: wire.Applied, Object: object, Version: wire.Version{Text: version},
		Fields: wire.Fields{"task": json.RawMessage(`"T-71"`), "state": json.RawMessage(`"reserved"`), "qty": json.RawMessage(`2`)},
	}
}

// call returns the write's latest call.
func (s *fixture) call(w *task.Write) (latest task.Call) {
	for _, call := range s.calls {
		if call.Write == w.ID || call.Handoff != "" && call.Handoff == w.Handoff {
			latest = call
		}
	}
	return latest
}

func (s *fixture) finish(call task.Call, answer wire.Observation) {
	s.change(access.Identity{}, func(tx *task.Tx) error {
		lifecycle.Observe(tx, call, lifecycle.Result{Answer: answer})
		return nil
	})
}

// answer finishes the write's latest call with each answer in stage.
func (s *fixture) answer(w *task.Write, answers ...wire.Observation) {
	for _, answer := range answers {
		s.finish(s.call(w), answer)
	}
}

// wait lets time pass until the write is due.
func (s *fixture) wait(w *task.Write) {
	if w.Due.After(s.env.Now) {
		s.env.Now = w.Due
	}
	s.change(access.Identity{}, func(tx *task.Tx) error {
		lifecycle.WakeWrite(tx, w.ID)
		return nil
	})
}

// undo asks to compensate the named actions, or the whole task.
func (s *fixture) undo(ids ...wire.WriteID) {
	s.Helper()
	s.change(agent, func(tx *task.Tx) error {
		_, err := intent.Compensate(tx, ids, task.Undo{Requester: agent.Stored(tx.Env.Now), Why: "a later step failed"})
		return err
	})
}

func (s *fixture) decide(w *task.Write, r handoff.Request) {
	s.Helper()
	r.Reason, r.Reference, r.Input = "checked", "ticket 1", delivery.NoInput
	s.change(owner, func(tx *task.Tx) error {
		h := tx.Task.Handoffs[w.Handoff]
		if err := handoff.Check(tx.View, h, handoff.ETag(h), r); err != nil {
			return err
		}
		return handoff.Decide(tx, h, r)
	})
}

// expect checks a write's state, its open handoff, and the work that the last change started or left for later.
func (s *fixture) expect(w *task.Write, want string) {
	s.Helper()
	got := []string{string(w.State())}
	if h := s.task.OpenHandoff(w); h != nil {
		got = append(got, "handoff "+string(h.Kind))
	}
	calling := false
	for _, call := range s.calls[s.latest:] {
		if call.Write == w.ID {
			calling = true
			got = append(got, string(call.Kind)+" now")
		}
	}
	switch {
	case w.Phase == phase.Scheduled:
		got = append(got, "try later")
	case w.Phase == phase.LookupScheduled, !w.WatchUntil.IsZero() && !w.Due.IsZero() && !calling:
		got = append(got, "lookup later")
	case w.Waiting():
		got = append(got, "waiting")
	}
	if got := strings.Join(got, ", "); got != want {
		s.Fatalf("%s is %q, want %q. %s", w.ID, got, want, w.Reason)
	}
}
