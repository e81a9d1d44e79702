package records

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"example.com/guard/model"
)

// These tests are about answers and reads that do not show a record as its requests name it.

func TestReadInAnEnvelopeClearsNothing(t *testing.T) {
	each(t, map[string]traits{"the answer has the record": {}, "the answer has a version": {answers: withVersion}}, func(t *testing.T, tr traits) {
		w := start(t, tr, shortLag, sendsRestore, keys{object + "fields": `"{'data': response.body}"`})
		w.crm.add(rec, `{"a":1}`)
		w.update("set", `{"a":2}`)

		w.undo(task)

		w.crm.want(rec, `{"a":2}`)
		h := w.wantHandoff("set", model.StateManual)
		mentions(t, h.Reason, "`fields`")
		equal(t, "an owner may send it", offersUndo(h), false)
	})
}

func TestAnswerThatIsNotTheRecordIsNotTakenForIt(t *testing.T) {
	each(t, map[string]string{
		"an acknowledgement": `"{'id': 'R', 'success': true, 'status': 'ok'}"`,
		"an envelope":        `"{'data': response.body}"`,
	}, func(t *testing.T, answer string) {
		w := start(t, traits{}, shortLag, sendsRestore, keys{"defaults.result.fields": answer})
		w.crm.add(rec, `{"a":1,"status":"ok"}`)
		equal(t, "differs", w.update("set", `{"a":2,"status":"blocked"}`).Differs, nil)

		w.undo(task)

		w.crm.want(rec, `{"a":1,"status":"ok"}`)
		w.wantVerified("set", true)
	})
}

func TestNumberGivenAsTextIsTheSameValue(t *testing.T) {
	w := start(t, traits{}, shortLag, keys{"defaults.result.fields": `"response.body.transformMap(name, value, string(value))"`})
	w.crm.add(rec, `{"a":1}`)
	w.update("set", `{"a":2}`)

	w.undo(task)

	w.crm.want(rec, `{"a":1}`)
	w.wantVerified("set", true)
}

const narrow = `"pick(response.body, ['id', 'a'])"`

func TestFieldThatOnlyTheAnswerShowsIsNotCleared(t *testing.T) {
	w := start(t, traits{}, shortLag, keys{object + "fields": narrow})
	w.crm.add(rec, `{"a":1,"discount":10}`)
	w.update("set", `{"a":2,"discount":90}`)

	w.undo(task)

	w.crm.want(rec, `{"a":2,"discount":90}`)
	mentions(t, w.wantHandoff("set", model.StateManual).Reason, "discount")
}

func TestFieldThatNothingShowsIsNeitherClearedNorCalledVerified(t *testing.T) {
	each(t, map[string]traits{"the answer has the record": {}, "the answer has a version": {answers: withVersion}}, func(t *testing.T, tr traits) {
		w := start(t, tr, shortLag, sendsRestore, keys{object + "fields": narrow, "defaults.result.fields": narrow})
		w.crm.add(rec, `{"a":1,"discount":10}`)
		w.update("set", `{"a":2,"discount":90}`)

		w.undo(task)

		w.crm.want(rec, `{"a":1,"discount":90}`)
		w.wantVerified("set", false)
		mentions(t, w.intent("set").StateReason, "discount")
	})
}

func TestCancelThatIsIgnoredAndAnsweredWithNothingIsIncomplete(t *testing.T) {
	w := start(t, traits{}, shortLag, cancels, keys{remove + "result": "{object: object}"})
	id := w.create("create", `{"a":1,"state":"draft"}`)
	w.crm.ignore("state")

	w.undo(task)

	w.crm.want(id, `{"a":1,"state":"draft"}`)
	equal(t, "unrestored", w.wantIntent("create", model.StateIncomplete).Unrestored, []string{"state"})
}

func TestFieldThatHoldsTheRequestsIDBesideTheInputIsTheActionsOwn(t *testing.T) {
	signed := keys{update + "request.body": `{a: "{{ input.fields.a }}", note: "{{ input.fields.note }} [{{ request.id }}]"}`}
	t.Run("a person's edit of it stands", func(t *testing.T) {
		w := start(t, traits{}, tolerates("[score]"), shortLag, sendsRestore, signed)
		w.crm.add(rec, `{"a":1,"note":"old"}`)
		w.update("set", `{"a":2,"note":"agent"}`)
		w.crm.edit(rec, `{"note":"a person's"}`)

		w.undo(task)

		w.crm.want(rec, `{"a":2,"note":"a person's"}`)
		w.wantIntent("set", model.StateConflict)
	})
	t.Run("an undo that forgets it is incomplete", func(t *testing.T) {
		w := start(t, traits{}, shortLag, signed, keys{restore + "request.body": `{a: "{{ forward.before.a }}"}`})
		w.crm.add(rec, `{"a":1,"note":"old"}`)
		w.update("set", `{"a":2,"note":"agent"}`)

		w.undo(task)

		equal(t, "unrestored", w.wantIntent("set", model.StateIncomplete).Unrestored, []string{"note"})
	})
}

func TestFieldThatServesAsTheVersionIsStillRestored(t *testing.T) {
	w := start(t, traits{versions: unversioned}, sendsRestore, shortLag, keys{
		object + "version": "string(response.body.a)", "defaults.result.version": "string(response.body.a)", "actions.delete": "", "actions.create": "",
		update + "request.headers.If-Match": "", update + "request.headers.X-Compare": `"{{ version }}"`,
		restore + "request.headers.If-Match": "", restore + "request.headers.X-Compare": `"{{ version }}"`,
		restore + "guarantee": "content", restore + "accept_risk": "Edits are rare.",
	})
	w.crm.add(rec, `{"a":1}`)
	w.update("set", `{"a":2}`)

	w.undo(task)

	w.crm.want(rec, `{"a":1}`)
	w.wantVerified("set", true)
}

func TestStampInAReleasedScopeNeedsNoOwner(t *testing.T) {
	w := start(t, traits{stamps: true}, shortLag, keys{update + "scope": "[a, modified_at]"})
	w.crm.add(rec, `{"a":100}`)
	w.update("set", `{"a":200}`)

	w.undo(task)

	w.crm.want(rec, `{"a":100}`)
	w.wantUndone(task)
}

func TestHashThatIsDeclaredAsAVersionBlocksNoLaterWrite(t *testing.T) {
	w := start(t, traits{versions: hashed}, shortLag)
	w.crm.add(rec, `{"a":1}`)
	w.update("set", `{"a":2}`)
	w.undo(task)

	w.Agent.Act("again", updating("another", rec, `{"a":3}`))

	w.crm.want(rec, `{"a":3}`)
}

func TestRecordInTheTrashIsTakenOutAgain(t *testing.T) {
	withTrash := func(s *system, mux *http.ServeMux) {
		s.route(mux, "GET /records/{id}", func(r *http.Request) answer { return s.read(r.PathValue("id")) })
		for method, fixed := range map[string]fields{http.MethodPatch: nil, http.MethodDelete: {"state": "trash"}} {
			s.route(mux, fmt.Sprint(method, " /records/{id}"), s.write(func(r *http.Request, patch fields) answer {
				return s.change(r, r.PathValue("id"), func(old revision) revision { return s.store(old.id, merged(merged(old.fields, patch), fixed)) })
			}))
		}
	}
	w := start(t, traits{routes: withTrash}, shortLag, keys{
		erase + "scope":           "[state]",
		recreate + "request.path": `"/records/{{ object }}"`, recreate + "request.method": "PATCH", recreate + "request.body": `{state: "{{ forward.before.state }}"}`,
	})
	w.crm.add(rec, `{"a":1,"state":"live"}`)
	w.Agent.Act("delete", deleting(task, rec))

	w.undo(task)

	w.crm.want(rec, `{"a":1,"state":"live"}`)
	w.wantUndone(task)
}

func TestNestedObjectIsNoEnvelope(t *testing.T) {
	w := start(t, traits{}, shortLag, sendsRestore)
	w.crm.add(rec, `{"a":1,"owner":{"id":"u","name":"Al","email":"e","phone":"1"}}`)
	w.update("set", `{"phone":"555"}`)

	w.undo(task)

	w.wantUndone(task)
}

func TestRoundedNumberInAnAcknowledgementIsNoEdit(t *testing.T) {
	derive := func(f fields) {
		if f["a"] == json.Number("2.004") {
			f["a"] = json.Number("2")
		}
	}
	w := start(t, traits{versions: hashed, derive: derive}, shortLag, weak("content"), keys{"defaults.result.fields": `"{'id': response.body.id, 'a': response.body.a, 'updated': true}"`})
	w.crm.add(rec, `{"a":1,"city":"Oslo"}`)
	w.update("set", `{"a":2.004}`)

	w.undo(task)

	w.wantUndone(task)
}
