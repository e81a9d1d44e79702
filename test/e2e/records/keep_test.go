package records

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

var (
	keepsCity = keys{object + "keep": "[city]"}
	// noScope lets callers choose an update's fields.
	noScope = keys{update + "scope": "", restore + "request.body": `"{{ restore }}"`}
	puts    = faults.Match{Method: http.MethodPut}
)

// private puts the world's secret in place of each $.
func (w *world) private(text string) string { return strings.ReplaceAll(text, "$", w.secret("")) }

// contact is the usual record of these tests, after merge patches.
func (w *world) contact(patches ...string) string {
	record := parse(`{"a":1,"b":1,"city":"Oslo","name":"$name","vip":false,"address":{"street":"$street"},"tags":["$tag",7]}`)
	for _, patch := range patches {
		record = merged(record, parse(patch))
	}
	return w.private(string(jsonvalue.Must(record)))
}

// A story ends alike with and without `keep`. It begins with the contact in place.
type story struct {
	traits  traits
	changes []keys
	// storesAll is set where an undo needs the whole record.
	storesAll bool
	run       func(*testing.T, *world)
}

func editBeforeUndo(patch, field string) func(*testing.T, *world) {
	return func(t *testing.T, w *world) {
		w.update("set", `{"a":2}`)
		w.crm.edit(rec, w.private(patch))
		equal(t, "the preview", w.preview(task)[0].Outcome, model.OutlookConflict)
		w.undo(task)
		w.crm.want(rec, w.contact(`{"a":2}`, patch))
		h := w.wantHandoff("set", model.StateConflict)
		equal(t, "what has changed", changed(h), []string{field})

		w.decide(h, reviewed(h))
		w.crm.want(rec, w.contact(patch))
		w.wantVerified("set", true)
	}
}

func undoChain(t *testing.T, w *world) {
	w.update("first", `{"a":2}`)
	w.update("second", `{"b":2,"new":true}`)
	w.Agent.Act("third", updating("T2", rec, `{"city":"Bern"}`))
	w.undo("T2")
	for _, item := range w.preview(task) {
		equal(t, "the preview", item.Outcome, model.OutlookUndo)
	}
	w.undo(task)
	w.crm.want(rec, w.contact())
	w.wantUndone(task)
}

var wholePut = []keys{putsWhole, {restore + "require": `"true"`, restore + "request.body": `"{{ merge(current, restore) }}"`}}

var stories = map[string]story{
	"a clean undo": {run: func(_ *testing.T, w *world) {
		w.update("set", `{"a":2}`)
		w.undo(task)
		w.crm.want(rec, w.contact())
		w.wantUndone(task)
		w.wantVerified("set", true)
	}},
	"an edit of a kept field":           {run: editBeforeUndo(`{"city":"Bern"}`, "city")},
	"an edit of another field":          {run: editBeforeUndo(`{"address":{"street":"$moved"}}`, "address")},
	"an edit that is not tolerated":     {changes: []keys{tolerates("[name]")}, run: editBeforeUndo(`{"vip":true}`, "vip")},
	"an edit that the version misses":   {traits: traits{versions: coarse}, changes: []keys{weak("coarse")}, run: editBeforeUndo(`{"name":"$married"}`, "name")},
	"an edit beside a whole-record PUT": {traits: traits{routes: withPut}, changes: wholePut, run: editBeforeUndo(`{"name":"$married"}`, "name")},
	"a tolerated edit": {changes: []keys{tolerates("[name]")}, run: func(_ *testing.T, w *world) {
		w.update("set", `{"a":2}`)
		w.crm.edit(rec, w.private(`{"name":"$married"}`))
		w.undo(task)
		w.crm.want(rec, w.contact(`{"name":"$married"}`))
		w.wantUndone(task)
	}},
	"a chain":                    {run: undoChain},
	"a chain of coarse versions": {traits: traits{versions: coarse, stamps: true}, changes: []keys{weak("coarse"), stamped}, run: undoChain},
	"a chain that is read back":  {traits: traits{answers: withNothing}, changes: []keys{readBack}, run: undoChain},
	"an edit inside a chain of coarse versions": {traits: traits{versions: coarse}, changes: []keys{weak("coarse")}, run: func(_ *testing.T, w *world) {
		w.update("first", `{"a":2}`)
		w.crm.edit(rec, `{"b":5}`)
		w.update("second", `{"b":2}`)
		w.undo(task)
		w.crm.want(rec, w.contact(`{"a":2,"b":5}`))
		w.wantHandoff("first", model.StateConflict)
	}},
	"a whole-record PUT that is retried": {traits: traits{routes: withPut}, changes: wholePut, run: func(t *testing.T, w *world) {
		w.crm.Answer(puts, faults.Response{Status: http.StatusTooManyRequests, Body: w.private(`{"error":"$name is busy"}`)})
		w.update("set", `{"a":2}`)
		w.crm.want(rec, w.contact(`{"a":2}`))
		w.crm.DropBefore(puts)
		w.undo(task)
		w.crm.want(rec, w.contact())
		w.wantUndone(task)
		sent := w.crm.Requests(puts)
		equal(t, "the retries", []any{len(sent), sent[1].Body, sent[3].Body}, []any{4, sent[0].Body, sent[2].Body})
	}},
	"a whole-record PUT that is redriven": {traits: traits{routes: withPut}, changes: wholePut, run: func(_ *testing.T, w *world) {
		w.update("set", `{"a":2}`)
		w.crm.Answer(puts, faults.Response{Status: http.StatusUnprocessableEntity, Body: w.private("$name is locked")})
		w.undo(task)
		w.wantStored(false)
		w.decide(w.wantHandoff("set", model.StateFailed), model.ResolutionRequest{Decision: model.DecisionRedrive})
		w.crm.want(rec, w.contact())
		w.wantVerified("set", true)
	}},
	"a request that copies a field of which a part is kept": {
		changes: []keys{{update + "request.body": `{a: "{{ input.fields.a }}", b: "{{ to_json(current.address) }}"}`}},
		run: func(t *testing.T, w *world) {
			gate := w.crm.HoldBefore(patches)
			w.crm.ignore("b")
			w.begin("set", updating(task, rec, `{"a":2}`))
			reach(t, gate)
			w.wantStored(false)
			mentions(t, w.crm.Requests(patches)[0].Body, w.secret("street"))
		},
	},
	"a delete after an update": {changes: []keys{declaresDelete, {erase + "scope": ""}}, storesAll: true, run: func(_ *testing.T, w *world) {
		w.update("set", `{"a":2}`)
		w.Agent.Act("delete", deleting(task, rec))
		w.undo(task)
		w.crm.want(rec, w.contact())
		w.wantUndone(task)
	}},
	"a write to a part": {changes: []keys{hasLines}, run: func(_ *testing.T, w *world) {
		w.crm.add(line, w.private(`{"parent":"R","qty":1,"note":"$note"}`))
		w.update("set", `{"a":2}`)
		w.Agent.Act("set-line", updating("T2", line, `{"qty":5}`))
		w.undo("T2")
		w.undo(task)
		w.crm.want(rec, w.contact())
		w.wantUndone(task)
	}},
	"an edit of a part": {changes: []keys{hasLines}, run: func(t *testing.T, w *world) {
		w.crm.add(line, w.private(`{"parent":"R","note":"$note"}`))
		w.update("set", `{"a":2}`)
		w.crm.edit(line, w.private(`{"note":"$edited"}`))
		w.undo(task)
		w.crm.want(rec, w.contact(`{"a":2}`))
		equal(t, "what has changed", changed(w.wantHandoff("set", model.StateConflict)), []string{"lines"})
	}},
	"a create that the system completes": {
		traits: traits{derive: func(f fields) { f["b"] = 1 }}, changes: []keys{cancels, {remove + "ensure": "current.state == 'cancelled'"}},
		run: func(_ *testing.T, w *world) {
			id := w.create("create", `{"a":1}`)
			w.update("set", `{"a":2}`)
			w.undo(task)
			w.crm.want(id, `{"a":1,"b":1,"state":"cancelled"}`)
			w.wantUndone(task)
		},
	},
	"a reported write": {changes: []keys{{"trust_reported": "true"}, tolerates("[name]")}, run: func(t *testing.T, w *world) {
		report := &model.EvidenceReport{Object: rec, BeforeVersion: "v1", Version: `"v2"`, Receipt: []byte(w.contact(`{"id":"R","a":2}`))}
		must(t, json.Unmarshal([]byte(w.contact(`{"id":"R"}`)), &report.Before))
		must(t, json.Unmarshal(report.Receipt, &report.Written))
		w.crm.edit(rec, `{"a":2}`)
		w.crm.locked(func() { w.crm.answered["set"] = w.crm.read(rec) })
		r := updating(task, rec, `{"a":2}`)
		r.Mode, r.Evidence = model.ModeReport, report
		w.Agent.Act("set", r)
		w.crm.edit(rec, w.private(`{"name":"$married"}`))
		w.undo(task)
		w.crm.want(rec, w.contact(`{"name":"$married"}`))
		w.wantUndone(task)
	}},
}

func (w *world) keeps() bool {
	text, err := os.ReadFile(w.connectorFile())
	must(w.t, err)
	return strings.Contains(string(text), "keep:")
}

func (w *world) connectorFile() string { return w.Config.Connectors[0] }

// wantStored requires that the database has private values only if the connector has no `keep`, or an undo needs them.
func (w *world) wantStored(needed bool) {
	w.t.Helper()
	if tables := w.holders(w.secret("")); (tables != nil) != (needed || !w.keeps()) {
		w.t.Fatalf("the tables with private values: %v", tables)
	}
}

func TestKeepChangesNoOutcome(t *testing.T) {
	each(t, stories, func(t *testing.T, s story) {
		each(t, map[string]keys{"clear": {}, "hashed": {object + "keep": "[city, address.country]"}}, func(t *testing.T, keep keys) {
			w := start(t, s.traits, append([]keys{shortLag, noScope, keep}, s.changes...)...)
			w.crm.add(rec, w.contact())

			s.run(t, w)

			w.wantStored(s.storesAll)
			for _, r := range w.crm.Requests(faults.Match{}) {
				omits(t, r.Body, "not kept")
			}
		})
	})
}

// reconnect restarts the guard with another connector.
func (w *world) reconnect(changes ...keys) {
	w.t.Helper()
	w.App.Stop()
	must(w.t, os.WriteFile(w.connectorFile(), []byte(crmConnector(w.t, changes...)), 0o600))
	w.Use(w.Replica())
}

func TestKeepChangesBetweenWritesAndTheirUndos(t *testing.T) {
	each(t, map[string][2]keys{"added": {{}, keepsCity}, "removed": {keepsCity, {}}, "changed": {keepsCity, {object + "keep": "[name]"}}}, func(t *testing.T, keep [2]keys) {
		base := []keys{shortLag, noScope, weak("coarse")} // so that every undo compares the whole record
		w := start(t, traits{versions: coarse}, append(base, keep[0])...)
		for _, id := range []string{rec, "edited"} {
			w.crm.add(id, w.contact())
			w.Agent.Act("first-"+id, updating(id, id, `{"a":2}`))
		}
		w.crm.edit("edited", `{"name":"Another"}`)
		w.reconnect(append(base, keep[1])...)

		for _, id := range []string{rec, "edited"} {
			w.Agent.Act("second-"+id, updating(id, id, `{"b":2}`))
			w.undo(id)
		}

		w.crm.want(rec, w.contact())
		w.wantUndone(rec)
		w.crm.want("edited", w.contact(`{"a":2,"name":"Another"}`))
		equal(t, "what has changed", changed(w.wantHandoff("first-edited", model.StateConflict)), []string{"name"})
	})
}

func TestUndoThatComesToNeedAHashedValueGoesToAPerson(t *testing.T) {
	each(t, map[string]keys{
		"its request": {restore + "request.body": `"{{ forward.before }}"`},
		"require":     {restore + "require": "current.name != 'Blocked'"},
	}, func(t *testing.T, change keys) {
		w := start(t, traits{}, noScope, keepsCity)
		w.crm.add(rec, w.contact())
		w.update("set", `{"a":2}`)
		w.reconnect(noScope, change)

		w.undo(task)

		w.crm.wantSent(patches, 1)
		mentions(t, w.wantHandoff("set", model.StateManual).Reason, "does not keep")
	})
}

func TestEntityKeepsLessAndReadsStayWhole(t *testing.T) {
	w := startEntity(t, traits{}, "keep: []")
	w.crm.add(rec, w.private(`{"quantity":1,"name":"$name"}`))

	written := w.Agent.Act("set", updateOrder(rec, `{"quantity":2}`)).Evidence.Written
	read := w.Agent.Do(http.MethodGet, "/v1/proxy/crm/records/"+rec, nil)
	copied := w.Agent.Post("/v1/actions", "copy", updateOrder(rec, `{"name":`+string(written["name"])+`}`))
	w.undo(task)

	equal(t, "the evidence", []string{string(written["quantity"]), string(written["name"])}, []string{"2", `"[not kept]"`})
	mentions(t, string(guardtest.Read[json.RawMessage](read, http.StatusOK)), w.secret("name"))
	equal(t, "a write of the placeholder", copied.Status, http.StatusUnprocessableEntity)
	w.crm.want(rec, w.private(`{"quantity":1,"name":"$name"}`))
	w.wantUndone(task)
	w.wantStored(false)
}
