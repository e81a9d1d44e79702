package records

import (
	"net/http"
	"testing"

	"example.com/guard/model"
)

// withPut adds a PUT that drops what its body lacks.
func withPut(s *system, mux *http.ServeMux) {
	restRoutes(s, mux)
	s.route(mux, "PUT /records/{id}", s.write(func(r *http.Request, body fields) answer {
		return s.change(r, r.PathValue("id"), func(old revision) revision { return s.store(old.id, merged(nil, s.writable(body))) })
	}))
}

var putsWhole = keys{update + "request.method": "PUT", update + "request.body": `"{{ merge(current, input.fields) }}"`, restore + "request.method": "PUT"}

func TestPutOfTheWholeRecordIsUndone(t *testing.T) {
	w := start(t, traits{routes: withPut}, shortLag, putsWhole, keys{restore + "require": `"true"`, restore + "request.body": `"{{ merge(current, restore) }}"`})
	w.crm.add(rec, `{"a":1,"city":"Oslo"}`)
	w.update("set", `{"a":2,"discount":90}`)

	w.undo(task)

	w.crm.want(rec, `{"a":1,"city":"Oslo"}`)
	w.wantVerified("set", true)
}

func TestPutThatWouldDropFieldsIsNotSent(t *testing.T) {
	w := start(t, traits{routes: withPut}, shortLag, putsWhole, sendsRestore)
	w.crm.add(rec, `{"a":1,"city":"Oslo"}`)
	w.update("set", `{"a":2}`)

	w.undo(task)

	w.crm.want(rec, `{"a":2,"city":"Oslo"}`)
	h := w.wantHandoff("set", model.StateManual)
	mentions(t, h.Reason, "city")
	equal(t, "an owner may send it", offersUndo(h), false)
}

func TestFieldThatTheAgentsPutDroppedMakesTheUndoIncomplete(t *testing.T) {
	w := start(t, traits{routes: withPut}, shortLag, keys{update + "request.method": "PUT", restore + "request.method": "PUT"})
	w.crm.add(rec, `{"a":1,"city":"Oslo"}`)
	w.update("set", `{"a":2}`)

	w.undo(task)

	equal(t, "unrestored", w.wantIntent("set", model.StateIncomplete).Unrestored, []string{"city"})
}

func TestPutOfTheEarlierRecordKeepsWhatAPersonAdded(t *testing.T) {
	each(t, map[string]keys{"tolerated": tolerates("others"), "reviewed": {}}, func(t *testing.T, rule keys) {
		w := start(t, traits{routes: withPut}, shortLag, putsWhole, rule, keys{update + "scope": "", restore + "request.body": `"{{ forward.before }}"`})
		w.crm.add(rec, `{"a":1,"b":1}`)
		w.update("set", `{"a":2}`)
		w.crm.edit(rec, `{"b":5,"note":"a person's"}`)

		if w.undo(task); len(rule) == 0 {
			h := w.wantHandoff("set", model.StateConflict)
			w.decide(h, reviewed(h))
		}

		w.crm.want(rec, `{"a":1,"b":5,"note":"a person's"}`)
		w.wantVerified("set", true)
	})
}

func TestPutThatMergesNeedsNoWholeRecord(t *testing.T) {
	routes := func(s *system, mux *http.ServeMux) {
		restRoutes(s, mux)
		s.route(mux, "PUT /records/{id}", s.write(func(r *http.Request, p fields) answer {
			return s.change(r, r.PathValue("id"), func(old revision) revision { return s.store(old.id, merged(old.fields, s.writable(p))) })
		}))
	}
	w := start(t, traits{routes: routes}, shortLag, keys{update + "request.method": "PUT", restore + "request.method": "PUT"})
	w.crm.add(rec, `{"a":1,"city":"Oslo","name":"Acme","phone":"555","tier":"gold"}`)
	w.update("set", `{"a":2,"city":"Oslo"}`)

	w.undo(task)

	w.wantUndone(task)
}
