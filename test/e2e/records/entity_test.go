package records

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

const entityConnector = `
system: crm
tenants: ["${GUARD_TENANT}"]
owner: sales-ops
base_url: ${SYSTEM_URL}
retry: { attempts: 3, first_delay: 10ms, max_delay: 50ms }
read_lag: 50ms
entities:
  order:
    path: /records
    fields:
      quantity: { type: integer, minimum: 1 }
      name: { type: string }
      note: { type: [string, "null"] }
      address: { type: object }
      total: { type: number, readOnly: true }
    stamped: [modified_at]
    tolerate: { fields: [score], why: The scoring job rewrites it. }
    parts:
      lines: { read: { path: "/records/{{ object }}/lines" } }
`

// startEntity adds lines to the entity, on a system that can also be searched.
func startEntity(t *testing.T, tr traits, lines ...string) *world {
	t.Helper()
	tr.stamps, tr.routes = true, func(s *system, mux *http.ServeMux) {
		restRoutes(s, mux)
		s.route(mux, "GET /records", func(*http.Request) answer { // it ignores every filter
			all := []fields{}
			for _, r := range s.log {
				if latest, ok := find(s.log, r.id); ok && latest.number == r.number {
					all = append(all, s.view(r))
				}
			}
			return answer{status: http.StatusOK, body: fields{"items": all}}
		})
	}
	connector := entityConnector
	for _, line := range lines {
		connector += "    " + line + "\n"
	}
	return startWith(t, tr, connector)
}

func createOrder(record string) model.ActionRequest {
	return request(task, "crm.create_order", `{"fields":`+record+`}`)
}

func updateOrder(id, patch string) model.ActionRequest {
	return request(task, "crm.update_order", fmt.Sprintf(`{"id":%q,"fields":%s}`, id, patch))
}

func deleteOrder(id string) model.ActionRequest {
	return request(task, "crm.delete_order", fmt.Sprintf(`{"id":%q}`, id))
}

func TestAnEntitysVerbsAreUndoneInOneTask(t *testing.T) {
	const edited, deleted = `{"quantity":1,"name":"Kept","address":{"city":"Bern"}}`, `{"quantity":4,"state":"open"}`
	each(t, map[string]traits{"the record": {}, "a version": {answers: withVersion}, "an id": {answers: withID}}, func(t *testing.T, tr traits) {
		w := startEntity(t, tr)
		w.crm.add(rec, edited)
		w.crm.add("D", deleted)
		made := w.Agent.Act("create", createOrder(`{"quantity":2}`)).Evidence.Object
		w.Agent.Act("amend", updateOrder(made, `{"quantity":3,"name":"New"}`))
		w.Agent.Act("update", updateOrder(rec, `{"quantity":9,"note":"Added","address":{"zip":"3000"}}`))
		w.Agent.Act("delete", deleteOrder("D"))
		w.crm.want("D", gone)

		w.undo(task)

		w.wantUndone(task)
		w.crm.want(made, gone)
		w.crm.want(rec, edited)
		w.crm.want("D", deleted)
		w.wantVerified("update", true)
		w.wantVerified("delete", true)
	})
}

func TestAnEntitysUndoSendsOnlyWhatItsUpdateChanged(t *testing.T) {
	w := startEntity(t, traits{})
	w.crm.add(rec, `{"quantity":1,"name":"Same","note":"Old","score":1}`)
	w.Agent.Act("update", updateOrder(rec, `{"name":"Same","note":null}`))
	w.crm.edit(rec, `{"score":2}`)

	w.undo(task)

	w.crm.want(rec, `{"quantity":1,"name":"Same","note":"Old","score":2}`)
	equal(t, "the undo's body", w.crm.Requests(patches)[1].Body, `{"note":"Old"}`)
}

func TestAPersonsWorkStopsAnEntitysUndo(t *testing.T) {
	each(t, map[string]func(w *world, id string){
		"a field":           func(w *world, id string) { w.crm.edit(id, `{"note":"Theirs"}`) },
		"an unlisted field": func(w *world, id string) { w.crm.edit(id, `{"state":"approved"}`) },
		"a line":            func(w *world, id string) { w.crm.add("L", fmt.Sprintf(`{"parent":%q}`, id)) },
	}, func(t *testing.T, edit func(*world, string)) {
		w := startEntity(t, traits{})
		id := w.Agent.Act("create", createOrder(`{"quantity":2}`)).Evidence.Object
		edit(w, id)

		w.undo(task)

		w.wantHandoff("create", model.StateConflict)
		w.crm.wantSent(deletes, 0)
	})
}

func TestAnEntityRefusesWhatItDoesNotPermit(t *testing.T) {
	w := startEntity(t, traits{}, "required: [quantity]", "immutable: [name]", "verbs: [create, update]")
	for field, r := range map[string]model.ActionRequest{
		"input.fields.quantity": createOrder(`{"name":"A"}`),
		"input.fields.total":    createOrder(`{"quantity":1,"total":5}`),
		"input.fields.state":    updateOrder(rec, `{"state":"paid"}`),
		"input.fields.name":     updateOrder(rec, `{"name":"B"}`),
		"input.fields":          updateOrder(rec, `{}`),
		"type":                  deleteOrder(rec),
	} {
		refused := guardtest.Read[model.Problem](w.Agent.Post("/v1/actions", field, r), http.StatusUnprocessableEntity)
		equal(t, "the field", refused.Field, field)
	}
	w.crm.wantSent(faults.Match{}, 0)
}

func TestAnEntityIsCancelledAndThatIsChecked(t *testing.T) {
	each(t, map[string][]string{"stored": nil, "ignored": {"state"}}, func(t *testing.T, ignores []string) {
		w := startEntity(t, traits{ignores: ignores}, "cancel: { state: cancelled }")
		id := w.Agent.Act("create", createOrder(`{"quantity":2}`)).Evidence.Object

		w.undo(task)

		if ignores != nil {
			w.wantHandoff("create", model.StateIncomplete)
			return
		}
		w.wantUndone(task)
		w.crm.want(id, `{"quantity":2,"state":"cancelled"}`)
	})
}

func TestAnEntityThatComesBackUnderANewIDIsIncomplete(t *testing.T) {
	w := startEntity(t, traits{newIDs: true})
	w.crm.add(rec, `{"quantity":2,"total":5,"lines":[{"item":"A"}]}`)
	w.Agent.Act("delete", deleteOrder(rec))

	w.undo(task)

	w.crm.want("N1", `{"quantity":2}`)
	equal(t, "unrestored", slices.Sorted(slices.Values(w.wantHandoff("delete", model.StateIncomplete).Intent.Unrestored)), []string{"id", "lines", "total"})
}

func TestABlankFieldIsRestoredWithoutNull(t *testing.T) {
	each(t, map[string]traits{"shown": {}, "left out": {omitsEmpty: true}}, func(t *testing.T, tr traits) {
		w := startEntity(t, tr, `blank: { name: "" }`)
		w.crm.add(rec, `{"quantity":1}`)
		w.Agent.Act("update", updateOrder(rec, `{"name":"Named"}`))

		w.undo(task)

		w.wantUndone(task)
		w.crm.want(rec, `{"quantity":1,"name":""}`)
	})
}

func TestAnEntityIsReadBack(t *testing.T) {
	w := startEntity(t, traits{answers: withNothing}, "read_back: true")
	w.crm.add(rec, `{"quantity":1}`)
	w.Agent.Act("one", updateOrder(rec, `{"quantity":2}`))
	w.Agent.Act("two", updateOrder(rec, `{"quantity":3}`))

	w.undo(task)

	w.wantUndone(task)
	w.crm.want(rec, `{"quantity":1}`)
}

func TestTheLostAnswerToAnEntitysUndoIsSettled(t *testing.T) {
	type write struct {
		action model.ActionRequest
		undo   faults.Match
		lines  []string
		id     string
		want   string
	}
	const before = `{"quantity":1}`
	for name, fault := range map[string]faults.Fault{"request": faults.DropBefore, "reply": faults.DropReply} {
		t.Run(name, func(t *testing.T) {
			each(t, map[string]write{
				"restore": {updateOrder(rec, `{"quantity":2,"note":"Added"}`), patches, nil, rec, before},
				"delete":  {createOrder(`{"quantity":2}`), deletes, nil, "N1", gone},
				"cancel":  {createOrder(`{"quantity":2}`), patches, []string{"cancel: { state: void }"}, "N1", `{"quantity":2,"state":"void"}`},
			}, func(t *testing.T, c write) {
				w := startEntity(t, traits{}, c.lines...)
				w.crm.add(rec, before)
				w.Agent.Act("write", c.action)
				gate := w.crm.Arm(faults.Rule{Fault: fault, Match: c.undo})

				w.undo(task)

				w.wantUndone(task)
				w.crm.want(c.id, c.want)
				equal(t, "the losses", gate.Hits(), 1)
			})
		})
	}
}

func TestALostCreateIsFoundByItsMarkerAlone(t *testing.T) {
	w := startEntity(t, traits{}, "create: { marker: reference }")
	w.crm.add("Other", `{"quantity":2}`)
	w.crm.DropReply(posts)

	equal(t, "the object", w.try("create", createOrder(`{"quantity":2}`)).Evidence.Object, "N1")

	w.crm.wantSent(posts, 1)
}

func TestALostCreateWithoutAMarkerIsNotRepeated(t *testing.T) {
	w := startEntity(t, traits{})
	w.crm.DropReply(posts)
	w.begin("create", createOrder(`{"quantity":2}`))

	w.atRest(task)

	equal(t, "the state", w.Owner.Action("create").State, model.StateUnknown)
	w.crm.wantSent(posts, 1)
}

// The agent's update never arrives, and a person writes the same value. That edit is not the agent's to undo.
func TestAPersonsEqualEditIsNotUndoneForALostUpdate(t *testing.T) {
	each(t, map[string][]string{"plain": nil, "read back": {"read_back: true"}, "marked": {"read_back: true", "update: { marker: last }"}}, func(t *testing.T, lines []string) {
		w := startEntity(t, traits{}, lines...)
		w.crm.add(rec, `{"quantity":1}`)
		lost := w.crm.DropBefore(patches)
		w.crm.onRequest(func(*http.Request) {
			if lost.Hits() > 0 && w.crm.has(rec, `{"quantity":1}`) {
				w.crm.edit(rec, `{"quantity":2}`)
			}
		})
		w.begin("update", updateOrder(rec, `{"quantity":2}`))
		w.atRest(task)

		if got := w.undo(task); got.State == model.TaskStateCompensated {
			t.Errorf("the task is %s", got.State)
		}

		w.crm.want(rec, `{"quantity":2}`)
	})
}

func TestALostUpdateWithAMarkerIsUndoneWithoutAPerson(t *testing.T) {
	w := startEntity(t, traits{}, "read_back: true", "update: { marker: last }")
	w.crm.add(rec, `{"quantity":1}`)
	w.crm.DropReply(patches)
	equal(t, "the state", w.try("update", updateOrder(rec, `{"quantity":2}`)).State, model.StateSucceeded)

	w.undo(task)

	w.wantUndone(task)
	equal(t, "the quantity", fmt.Sprint(w.crm.latest(rec).fields["quantity"]), "1")
}

func TestAnEntityIsReadSearchedAndWrittenThroughTheProxy(t *testing.T) {
	w := startEntity(t, traits{}, "create: { marker: reference }", "update: { marker: last }")
	w.crm.add(rec, `{"quantity":1,"name":"Found"}`)
	for _, path := range []string{"/records/R", "/records?name=Found&limit=5"} {
		mentions(t, string(w.Agent.Do(http.MethodGet, "/v1/proxy/crm"+path, nil).Body), `"name":"Found"`)
	}
	w.Agent.Do(http.MethodGet, "/v1/proxy/crm/notes/R", nil).Problem(http.StatusForbidden, "route_undeclared")

	equal(t, "a create", w.Agent.Do(http.MethodPost, "/v1/proxy/crm/records", fields{"quantity": 2}, "Guard-Task", task).Status, http.StatusCreated)
	equal(t, "an update", w.Agent.Do(http.MethodPatch, "/v1/proxy/crm/records/R", fields{"name": "Lost"}, "Guard-Task", task).Status, http.StatusOK)
	w.undo(task)

	w.wantUndone(task)
	w.crm.want("N1", gone)
	equal(t, "the name", w.crm.latest(rec).fields["name"], "Found")
}

// Each table counts its own ids, so an undone record of one kind can have the id of a person's line.
func TestAnUndoneRecordOfAnotherKindDoesNotExplainALine(t *testing.T) {
	const named, read = "{ entity: line, by: parent }", `{ read: { path: "/records/{{ object }}/lines" } }`
	each(t, map[string]string{"a part that names its entity": named, "a part that is a read": read}, func(t *testing.T, part string) {
		connector := strings.Replace(entityConnector, read, part, 1) + `  line:
    path: /records
    fields: [parent, item]
    search: { request: { path: "/records/{{ $(value) }}/lines" } }
  customer: { path: /notes, fields: [name], cancel: { active: false } }
`
		w := startWith(t, traits{routes: func(s *system, mux *http.ServeMux) {
			restRoutes(s, mux)
			s.route(mux, "POST /notes", s.write(func(_ *http.Request, body fields) answer {
				r := s.insert(notePrefix+"3", body)
				return answer{http.StatusCreated, etag(r), s.view(r)}
			}))
		}}, connector)
		w.Agent.Act("customer", request("earlier", "crm.create_customer", `{"fields":{"name":"A"}}`))
		w.undo("earlier")
		w.wantUndone("earlier")
		id := w.Agent.Act("create", createOrder(`{"quantity":2}`)).Evidence.Object
		theirs := fmt.Sprintf(`{"parent":%q,"item":"Ink"}`, id)
		w.crm.add("3", theirs)

		w.undo(task)

		w.crm.want("3", theirs)
		w.wantHandoff("create", model.StateConflict)
	})
}

func TestARecordsStampHidesNoEditOfALinesField(t *testing.T) {
	connector := strings.NewReplacer(`{ read: { path: "/records/{{ object }}/lines" } }`, "{ entity: line, by: parent }", "[modified_at]", "[total]").Replace(entityConnector)
	w := startWith(t, traits{}, connector+`  line: { path: /records, fields: [parent, total], search: { request: { path: "/records/{{ $(value) }}/lines" } } }`)
	w.crm.add(rec, `{"quantity":1,"lines":[{"total":5}]}`)
	w.Agent.Act("update", updateOrder(rec, `{"quantity":2}`))
	w.crm.edit(line, `{"total":500}`)

	w.undo(task)

	w.wantHandoff("update", model.StateConflict)
}

func TestAFurtherActionIsNoWayAroundAnEntitysControls(t *testing.T) {
	w := startEntity(t, traits{},
		`approval: { when: "input.fields.?quantity.orValue(0) > 100", by: finance }`,
		`actions: { set_quantity: { verb: update, target: input.order, values: "{'quantity': input.n}" } }`)
	grant := guardtest.Read[model.Grant](w.Admin.Do(http.MethodPut, "/v1/grants/agents", model.Grant{
		Principal: "group:agents", Permissions: []model.Permission{"read", "act"}, Systems: []string{"*"}, Tasks: model.ReachOwn,
		Limits: []model.WriteLimit{{Sum: "input.fields.quantity", Max: "200", Per: "1h"}},
	}), http.StatusOK)
	equal(t, "the warnings", len(grant.Warnings) == 1 && strings.HasSuffix(grant.Warnings[0], "such as crm.delete_order."), true)
	id := w.Agent.Act("create", createOrder(`{"quantity":50}`)).Evidence.Object
	set := func(key string) guardtest.Response {
		return w.Agent.Post("/v1/actions", key, request(task, "crm.set_quantity", fmt.Sprintf(`{"order":%q,"n":101,"fields":{"quantity":0}}`, id)))
	}

	mentions(t, guardtest.Read[model.Action](set("first"), http.StatusAccepted).Reason, "rule: input.fields.?quantity.orValue(0) > 100")

	set("second").Problem(http.StatusTooManyRequests, "limit_exceeded")
}
