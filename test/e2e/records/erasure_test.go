package records

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

// secret returns a value that no other world has. Worlds share a database.
func (w *world) secret(name string) string { return "private-" + w.Env["GUARD_TENANT"] + "-" + name }

// holders returns the tables that hold the value.
func (w *world) holders(value string) (tables []string) {
	w.t.Helper()
	rows := pgtest.Rows(w.t, w.Config.DatabaseURL)
	for _, table := range slices.Sorted(maps.Keys(rows)) {
		if pgtest.Holds(rows[table], value) {
			tables = append(tables, table)
		}
	}
	return tables
}

func (w *world) officer() *guardtest.Caller {
	w.Admin.PutGrant("privacy", "group:privacy", model.ReachAny, "erase", "crm")
	return w.As("officer-1", "privacy")
}

func (w *world) tryErase(r model.ErasureRequest) guardtest.Response {
	w.t.Helper()
	r.System, r.Reason = "crm", "Request 4711."
	return w.officer().Do(http.MethodPost, "/v1/erasures", r)
}

// eraseAll erases a record, and requires that the secrets were stored before and are not afterwards.
func (w *world) eraseAll(r model.ErasureRequest, secrets ...string) model.Erasure {
	w.t.Helper()
	for _, name := range secrets {
		if len(w.holders(w.secret(name))) == 0 {
			w.t.Fatalf("%s was never stored, so its absence would prove nothing", name)
		}
	}
	done := guardtest.Read[model.Erasure](w.tryErase(r), http.StatusOK)
	for _, name := range secrets {
		equal(w.t, "the tables that still hold "+name, w.holders(w.secret(name)), nil)
	}
	return done
}

func (w *world) eraseRecord(id string, secrets ...string) model.Erasure {
	w.t.Helper()
	return w.eraseAll(model.ErasureRequest{Object: id}, secrets...)
}

func roles(e model.Erasure) map[string]string {
	all := map[string]string{}
	for _, a := range e.Actions {
		all[a.ID] = string(a.Role)
	}
	return all
}

func (w *world) events(query string) []model.Event {
	return guardtest.Get[model.EventList](w.Owner, "/v1/events?limit=200&"+query).Items
}

func (w *world) undoBecause(task, reason string) {
	w.wantTaken(w.Agent.Post("/v1/tasks/"+task+"/compensation", "undo-"+task, model.CompensationRequest{Reason: reason}))
	w.atRest(task)
}

func TestErasureLeavesOnlyIDsStatesAndTimes(t *testing.T) {
	each(t, map[string]int{"small values": 0, "large values": 8 << 10}, func(t *testing.T, padding int) {
		w := start(t, traits{})
		record := func(field, name string) string {
			return fmt.Sprintf(`{%q:"%s\u0000%s"}`, field, w.secret(name), strings.Repeat("x", padding))
		}
		w.crm.add(rec, record("name", "name"))
		w.crm.add("other", `{"a":"kept-before"}`)
		first := updating(task, rec, record("a", "input"))
		first.Metadata, first.OnBehalfOf = model.Metadata{"who": w.secret("metadata")}, w.secret("behalf")
		w.Agent.Act("set", first)
		w.crm.Answer(patches, faults.Response{Status: http.StatusUnprocessableEntity, Body: record("error", "reply")})
		equal(t, "the refused write", w.try("refused", updating("T2", rec, record("a", "refused"))).State, model.StateFailed)
		w.Agent.Act("set-other", updating(task, "other", `{"a":"kept-after"}`))
		w.crm.edit(rec, record("city", "edit"))
		w.wantTaken(w.Agent.Post("/v1/intents", "undo", model.IntentRequest{Action: "set", Reason: w.secret("why")}, guardtest.Async...))
		w.wantTaken(w.Agent.Undo("undo-other", "set-other"))
		w.awaitIntent("set", model.StateConflict)
		h := w.readHandoff(w.intent("set").Handoff)
		h = guardtest.Read[model.Handoff](w.Owner.Do(http.MethodPost, "/v1/handoffs/"+h.ID+"/notes", map[string]string{"text": w.secret("note")}), http.StatusOK)
		mentions(t, w.tryErase(model.ErasureRequest{Object: rec}).Problem(http.StatusConflict, "record_unsettled").Detail, h.ID)
		w.decide(h, model.ResolutionRequest{Decision: model.DecisionHandledOutside, Reason: w.secret("decision"), Reference: w.secret("reference")})
		before, history := w.Owner.Task(task), w.events("task="+task)

		done := w.eraseRecord(rec, "name", "input", "metadata", "behalf", "reply", "refused", "edit", "why", "note", "decision", "reference")

		equal(t, "the actions", roles(done), map[string]string{"set": "wrote", "refused": "wrote"})
		mentions(t, done.Warning, "no longer be undone")
		after, a := w.Owner.Task(task), w.Owner.Action("set")
		equal(t, "the task", []any{after.State, after.UpdatedAt, after.Counts}, []any{before.State, before.UpdatedAt, before.Counts})
		equal(t, "the action", []any{a.State, a.Evidence.Object, a.Evidence.Version != "", a.ErasedAt.IsZero()}, []any{model.StateSucceeded, rec, true, false})
		now := w.events("task=" + task)
		for i, e := range history {
			e.Reason, now[i].Reason = "", ""
			equal(t, "an event, but for its reason", now[i], e)
		}
		told := now[len(history):]
		equal(t, "the new events", len(told), 1)
		equal(t, "the event", []string{told[0].Type, told[0].Action, told[0].System, told[0].Actor, told[0].Reason}, []string{"record.erased", "set", "crm", "officer-1", "Request 4711."})
		mentions(t, string(jsonvalue.Must(w.Owner.Action("set-other"))), "kept-before", "kept-after")
		equal(t, "the actions with that metadata", len(guardtest.Get[model.ActionList](w.Owner, "/v1/actions?on_behalf_of="+w.secret("behalf")).Items), 0)
		guardtest.Get[model.ChangeList](w.Owner, "/v1/changes?object="+rec)
		equal(t, "the closed handoff's diff", len(w.Owner.Handoff(h.ID).Diff), 0)

		sent := len(w.crm.Requests(patches))
		replay := w.Agent.Post("/v1/actions", "set", first)
		equal(t, "the replay", []any{guardtest.Read[model.Action](replay, http.StatusCreated).ID, replay.Header.Get("Idempotent-Replayed")}, []any{"set", "true"})
		w.crm.wantSent(patches, sent)

		mentions(t, w.eraseRecord(rec).Warning, "erased before")
		equal(t, "the events after a repeat", len(w.events("task="+task)), len(now))
	})
}

func TestErasurePreviewChangesNothing(t *testing.T) {
	w := start(t, traits{})
	w.crm.add(rec, `{"a":1}`)
	w.update("set", `{"a":"`+w.secret("a")+`"}`)
	officer, events := w.officer(), w.events("task="+task)

	r := officer.Do(http.MethodGet, "/v1/erasures/preview?system=crm&object="+rec, nil)

	preview := guardtest.Read[model.Erasure](r, http.StatusOK)
	equal(t, "the preview", []any{preview.Erased, preview.Actions[0].LosesUndo, preview.Removes.Inputs, preview.Removes.Evidence}, []any{false, true, 1, 1})
	omits(t, string(r.Body), w.secret("a"))
	equal(t, "the history", w.events("task="+task), events)
	officer.Do(http.MethodGet, "/v1/erasures/preview?system=crm&object=nobody", nil).Problem(http.StatusNotFound, "not_found")
	w.undo(task)
	w.crm.want(rec, `{"a":1}`)
}

func TestErasureNeedsItsOwnPermissionOnTheSystem(t *testing.T) {
	w := start(t, traits{})
	w.create("create", `{"id":"R","a":1}`)
	w.Admin.PutGrant("all-else", "sub:owner-1", model.ReachAny, "read act compensate resolve", "*")
	w.Admin.PutGrant("elsewhere", "sub:owner-1", model.ReachAny, "erase", "erp")
	request := model.ErasureRequest{System: "crm", Object: rec, Reason: "Asked."}

	for _, c := range []*guardtest.Caller{w.Agent, w.Owner, w.Admin, w.AsIn("another-tenant", "officer-1", "privacy")} {
		c.Do(http.MethodPost, "/v1/erasures", request).Problem(http.StatusForbidden, "forbidden")
		c.Do(http.MethodGet, "/v1/erasures/preview?system=crm&object=R", nil).Problem(http.StatusForbidden, "forbidden")
	}
	w.officer().Do(http.MethodGet, "/v1/actions/create", nil).Problem(http.StatusNotFound, "not_found")
	own := model.Grant{Principal: "sub:x", Permissions: []model.Permission{model.PermissionErase}, Systems: []string{"crm"}, Tasks: model.ReachOwn}
	w.Admin.Do(http.MethodPut, "/v1/grants/own", own).Problem(http.StatusUnprocessableEntity, "invalid_field")
	w.tryErase(model.ErasureRequest{}).Problem(http.StatusUnprocessableEntity, "invalid_field")
	equal(t, "whether it is erased", w.Owner.Action("create").ErasedAt.IsZero(), true)
}

func TestErasureWaitsForUnsettledWork(t *testing.T) {
	w := start(t, traits{})
	w.crm.add(rec, `{"a":1}`)
	w.Agent.Act("earlier", updating("A", rec, `{"a":"`+w.secret("earlier")+`"}`))
	refused := func(work string) {
		mentions(t, w.tryErase(model.ErasureRequest{Object: rec}).Problem(http.StatusConflict, "record_unsettled").Detail, work, "pending")
		equal(t, "whether another task was erased", w.Owner.Action("earlier").ErasedAt.IsZero(), true)
	}

	w.during("set", `{"a":2}`, func() { refused(`action "set"`) })
	w.undoWhile(func() { refused("intent") })

	w.eraseRecord(rec, "earlier")
}

func TestErasedWriteIsNeverUndone(t *testing.T) {
	w := start(t, traits{})
	w.crm.add(rec, `{"a":"`+w.secret("before")+`"}`)
	w.crm.add("first", `{"a":1}`)
	w.crm.add("last", `{"a":1}`)
	w.Agent.Act("first", updating(task, "first", `{"a":2}`))
	w.update("set", `{"a":"`+w.secret("after")+`"}`)
	w.Agent.Act("last", updating(task, "last", `{"a":2}`))
	w.eraseRecord(rec, "before", "after")
	item := w.preview(task)[1]
	equal(t, "the preview", item.Outcome, model.OutlookManual)
	mentions(t, item.Reason, "erased")

	w.undo(task)

	w.crm.want("last", `{"a":1}`)
	h := w.wantHandoff("set", model.StateManual)
	mentions(t, h.Reason, "erased")
	equal(t, "the decisions", h.Decisions, []model.Decision{model.DecisionKeep, model.DecisionHandledOutside})
	w.Owner.Resolve(h, reviewed(h)).Problem(http.StatusUnprocessableEntity, "invalid_field")
	w.Owner.Do(http.MethodPost, "/v1/handoffs/"+h.ID+"/refresh", nil)
	equal(t, "the tables that hold the record again", w.holders(w.secret("after")), nil)

	w.Owner.Do(http.MethodPost, "/v1/handoffs/"+h.ID+"/notes", map[string]string{"text": w.secret("note")})
	w.eraseRecord(rec, "note")
	w.decide(w.Owner.Handoff(h.ID), keep(model.RemainingContinue))

	w.crm.want("first", `{"a":1}`)
	w.crm.want(rec, `{"a":"`+w.secret("after")+`"}`)
	w.wantResults(task, map[string]model.Result{"first": model.ResultUndone, "set": model.ResultKept, "last": model.ResultUndone})
}

func TestWritesAfterAnErasureAreUndoneAsUsual(t *testing.T) {
	type system struct {
		traits
		keys
	}
	each(t, map[string]system{
		"versions":      {},
		"read back":     {traits{answers: withNothing}, readBack},
		"coarse":        {traits{versions: coarse}, weak("coarse")},
		"with lag":      {traits{}, longLag},
		"with tolerate": {traits{}, tolerates("others")},
	}, func(t *testing.T, s system) {
		w := start(t, s.traits, s.keys, sendsRestore)
		w.crm.add(rec, `{"a":1}`)
		w.Agent.Act("undone", updating("A", rec, `{"a":2}`))
		w.undo("A")
		w.update("stands", `{"a":3}`)
		w.eraseRecord(rec)

		w.update("same-task", `{"a":4}`)
		w.Agent.Act("other-task", updating("B", rec, `{"a":5}`))
		w.undo("B")
		w.wantTaken(w.Agent.Undo("undo", "same-task"))

		w.wantUndone("B")
		w.wantIntent("same-task", model.StateSucceeded)
		w.crm.want(rec, `{"a":3}`)
	})
}

func TestErasureFollowsARecordThroughItsIDs(t *testing.T) {
	each(t, map[string]string{"by the old id": rec, "by the new id": "N1"}, func(t *testing.T, id string) {
		w := start(t, traits{newIDs: true}, declaresDelete)
		w.crm.add(rec, `{"a":1,"name":"`+w.secret("name")+`"}`)
		w.Agent.Act("rename", updating("T1", rec, `{"a":2}`))
		w.Agent.Act("delete", deleting("T2", rec))
		w.undo("T2")
		w.decide(w.wantHandoff("delete", model.StateIncomplete), keep(model.RemainingContinue))
		w.Agent.Act("later", updating("T3", "N1", `{"a":3}`))

		done := w.eraseRecord(id, "name")

		equal(t, "the ids", slices.Sorted(slices.Values(done.Objects)), []string{"N1", rec})
		equal(t, "the actions", roles(done), map[string]string{"rename": "wrote", "delete": "wrote", "later": "wrote"})
	})
}

func TestErasureFindsAnItemInAnotherRecordsParts(t *testing.T) {
	w := start(t, traits{}, hasLines)
	w.create("order", `{"id":"R","a":1,"lines":[{"for":"`+w.secret("line")+`"}]}`)
	w.Agent.Act("other", creating("T2", `{"id":"S","a":1,"lines":[{"for":"somebody else"}]}`))

	equal(t, "the actions", roles(w.eraseRecord(line, "line")), map[string]string{"order": "holds"})

	mentions(t, w.eraseRecord(line).Warning, "erased before")
	w.undo("T2")
	w.wantUndone("T2")
}

func TestErasureTakesAnyID(t *testing.T) {
	w := start(t, traits{}, hasLines)
	for i, id := range []string{`a"b\c<é😀>(.*`, strings.Repeat("long", 100)} {
		name := fmt.Sprint("value", i)
		w.Agent.Act(name, creating(name, fmt.Sprintf(`{"id":%s,"a":1,"lines":[{"for":%q}]}`, jsonvalue.Must(id), w.secret(name))))
		w.Agent.Act(name+"-longer", creating(name, fmt.Sprintf(`{"id":%s,"a":1}`, jsonvalue.Must(id+"x"))))
		preview := guardtest.Get[model.Erasure](w.officer(), "/v1/erasures/preview?system=crm&object="+url.QueryEscape(id))

		equal(t, "the actions on the record", roles(preview), map[string]string{name: "wrote"})
		equal(t, "the actions that hold its line", roles(w.eraseRecord(id+"-1", name)), map[string]string{name: "holds"})
	}
}

func TestErasureTakesACreateThatHasNoID(t *testing.T) {
	w := start(t, traits{})
	w.crm.Answer(posts, status(http.StatusUnprocessableEntity))
	equal(t, "the create", w.try("create", creating(task, `{"a":"`+w.secret("a")+`"}`)).State, model.StateFailed)
	w.tryErase(model.ErasureRequest{Actions: []string{"create", "typo"}}).Problem(http.StatusNotFound, "not_found")

	equal(t, "the actions", roles(w.eraseAll(model.ErasureRequest{Actions: []string{"create"}}, "a")), map[string]string{"create": "named"})
}

func TestErasureAsksWhichKindOfRecordIsMeant(t *testing.T) {
	w := start(t, traits{}, keys{"objects.note": `{read: {path: "/records/{{ object }}"}, version: response.headers.etag}`, create + "object": "note"})
	w.create("note", `{"id":"R","a":1}`)
	w.update("set", `{"a":"`+w.secret("a")+`"}`)

	mentions(t, w.tryErase(model.ErasureRequest{Object: rec}).Problem(http.StatusConflict, "ambiguous_record").Detail, "note, record")

	equal(t, "the actions", roles(w.eraseAll(model.ErasureRequest{Object: rec, Kinds: []string{"record"}}, "a")), map[string]string{"set": "wrote"})
}

func TestErasureTakesTheReasonThatOtherWritesShare(t *testing.T) {
	w := start(t, traits{})
	for id, task := range map[string]string{rec: task, "same-task": task, "same-batch": "T2"} {
		w.crm.add(id, `{"a":"kept-`+id+`"}`)
		w.Agent.Act("set-"+id, updating(task, id, `{"a":2}`))
	}
	since := time.Now().Add(-time.Hour).UTC().Truncate(time.Second)
	preview := guardtest.Get[model.BatchPreview](w.Owner, "/v1/batches/preview?agent=agent-1&since="+since.Format(time.RFC3339))
	batch := model.BatchRequest{Agent: "agent-1", Since: since, Reason: w.secret("batch"), Digest: preview.Digest}
	w.wantTaken(w.Owner.Post("/v1/batches", "batch", batch))
	w.atRest(task)
	w.atRest("T2")
	w.crm.add("own-reason", `{"a":1}`)
	w.Agent.Act("again", updating("T3", rec, `{"a":3}`))
	w.Agent.Act("beside", updating("T3", "own-reason", `{"a":3}`))
	w.undoBecause("T3", w.secret("task"))

	done := w.eraseRecord(rec, "batch", "task")

	equal(t, "the batches", done.Batches, []string{"batch"})
	for _, id := range []string{"same-task", "same-batch"} {
		mentions(t, string(jsonvalue.Must(w.Owner.Action("set-"+id))), "kept-"+id)
		equal(t, "the reason", w.intent("set-"+id).Reason, "[erased]")
	}
	told := w.events("task=T2&type=record.erased")
	equal(t, "the other task's event", []string{told[0].Action, told[0].Outcome}, []string{"set-same-batch", "reasons"})
	equal(t, "the batch's replay", w.Owner.Post("/v1/batches", "batch", batch).Header.Get("Idempotent-Replayed"), "true")
}

func TestReplicaWithAnOldCopyWritesNothingBack(t *testing.T) {
	w := start(t, traits{})
	w.crm.add(rec, `{"a":"`+w.secret("before")+strings.Repeat("x", 8<<10)+`"}`)
	other := w.Agent.At(w.Replica().URL())
	other.Act("set", updating(task, rec, `{"a":"`+w.secret("after")+`"}`))
	guardtest.Read[model.Erasure](w.tryErase(model.ErasureRequest{Object: rec}), http.StatusOK)

	intent := guardtest.Read[model.Intent](other.Undo("undo", "set"), http.StatusCreated)

	equal(t, "the undo", intent.State, model.StateManual)
	w.crm.wantSent(patches, 1)
	equal(t, "the tables that hold a value", append(w.holders(w.secret("before")), w.holders(w.secret("after"))...), nil)
}

func TestErasureRacesWithAnUndo(t *testing.T) {
	w := start(t, traits{})
	officer := w.officer()
	for i := range 12 {
		id := fmt.Sprint("r", i)
		w.crm.add(id, `{"a":1}`)
		w.Agent.Act(id, updating(id, id, `{"a":"`+w.secret("a")+`"}`))
		answered := make(chan error)
		go func() {
			_, err := officer.Try(t.Context(), http.MethodPost, "/v1/erasures", model.ErasureRequest{System: "crm", Object: id, Reason: "Asked."})
			answered <- err
		}()
		for range i { // each round gives the erasure a longer start
			w.Owner.Action(id)
		}
		state := w.undo(id).State
		must(t, <-answered)

		equal(t, "whether the record is back, for a task that is "+string(state), w.crm.has(id, `{"a":1}`), state == model.TaskStateCompensated)
		w.eraseRecord(id)
	}
	equal(t, "the tables that hold a value", w.holders(w.secret("a")), nil)
}
