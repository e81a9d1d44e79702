package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestDeniedUndoIsRecordedAndAnotherMayFollow(t *testing.T) {
	w := start(t)
	w.reserve()
	w.agentsMay("read act")

	p := w.Agent.Undo("refused", "reserve").Problem(http.StatusForbidden, "forbidden")

	equal(t, "the intent", w.Agent.Intent(p.Intent).State, model.StateDenied)
	equal(t, "the handoff", w.awaitHandoff(model.HandoffKindDenied).ID, p.Handoff)
	equal(t, "a repeat", w.Agent.Undo("refused", "reserve").Problem(http.StatusForbidden, "forbidden"), p)
	w.inventory.wantSent(patches, 0)
	next := guardtest.Read[model.Intent](w.Owner.Undo("permitted", "reserve"), http.StatusCreated)
	equal(t, "the next intent", []string{string(next.State), next.Previous}, []string{"succeeded", "refused"})
	w.wantNoOpenHandoff()
	w.wantTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone})
}

func TestReaderCannotDisturbATask(t *testing.T) {
	w := start(t)
	w.Admin.PutGrant("reader", "sub:reader", model.ReachAny, "read", "*")
	reader := w.As("reader")
	w.reserve()
	reader.Post("/v1/actions", "theirs", reservation(1)).Problem(http.StatusForbidden, "forbidden")
	reader.Do(http.MethodPost, "/v1/tasks/"+task+"/completion", nil).Problem(http.StatusForbidden, "forbidden")
	reader.UndoTask("theirs", task).Problem(http.StatusForbidden, "forbidden")

	w.Agent.Act("more", reservation(1))
	w.inventory.wantSent(patches, 0)
	w.undoTask(model.TaskStateCompensated)

	guardtest.Read[model.Problem](reader.Undo("afterwards", "reserve"), http.StatusForbidden)
	w.wantTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone, "more": model.ResultUndone})
	w.wantNoOpenHandoff()
}

func TestGrantReachesOnlyItsSystems(t *testing.T) {
	w := start(t, twoSystems)
	w.Agent.Act("a", dependingOn(reservation(1)))
	w.Agent.Act("b", dependingOn(inWarehouse(reservation(1))))
	w.agentsMay("read")
	w.Admin.PutGrant("narrow", "sub:agent-1", model.ReachOwn, "act compensate", "inventory")
	w.Agent.Post("/v1/actions", "c", inWarehouse(reservation(1))).Problem(http.StatusForbidden, "forbidden")

	w.undoTask(model.TaskStatePartial)

	w.wantTask(model.TaskStatePartial, results{"a": model.ResultUndone, "b": model.ResultAttention})
	equal(t, "the handoff's owner", w.awaitHandoff(model.HandoffKindDenied).Owner, "logistics")
	w.warehouse.wantEffects("reserve RES-71")
}

// ask is a request about the running example.
type ask struct {
	method, path string
	body         any
}

// everyAsk lists the requests that name the running example's records.
func everyAsk(h model.Handoff) []ask {
	handoff := "/v1/handoffs/" + h.ID
	return []ask{
		{"GET", "/v1/actions/reserve", nil}, {"GET", "/v1/intents/undo-reserve", nil}, {"GET", "/v1/tasks/" + task, nil}, {"GET", previewPath, nil}, {"GET", handoff, nil},
		{"PUT", "/v1/actions/reserve/evidence", model.EvidenceReport{NotSent: true}}, {"POST", "/v1/intents", undoOf("reserve")},
		{"POST", compensationPath, model.CompensationRequest{Reason: "Mine."}}, {"POST", "/v1/tasks/" + task + "/completion", nil},
		{"POST", handoff + "/claim", nil}, {"POST", handoff + "/refresh", nil}, {"POST", handoff + "/notes", model.NoteRequest{Text: "Mine."}},
		{"PATCH", handoff, model.HandoffUpdate{Owner: "mine"}}, {"POST", handoff + "/resolution", keep},
	}
}

func TestWhatMayNotBeReadLooksLikeWhatDoesNotExist(t *testing.T) {
	w := start(t, twoTenants)
	w.agentsMay("read act compensate resolve")
	stranger, _ := w.stranger()
	outsiders := []*guardtest.Caller{stranger, w.As("agent-2", "agents"), w.As("nobody"), w.Admin}
	answers := func(h model.Handoff) (bodies []string) {
		for _, c := range outsiders {
			for _, a := range everyAsk(h) {
				r := c.Do(a.method, a.path, a.body, "Idempotency-Key", "theirs", "If-Match", h.Etag)
				r.Problem(http.StatusNotFound, "not_found")
				bodies = append(bodies, strings.ReplaceAll(string(r.Body), h.ID, "ID"))
			}
		}
		return bodies
	}
	missing := answers(model.Handoff{ID: "ho-none", Etag: `"1"`})
	h := w.conflict()
	w.Inventory.ClearRequests()

	equal(t, "the answers", answers(h), missing)

	for _, c := range outsiders {
		for _, list := range []string{"actions", "intents", "tasks", "handoffs", "events"} {
			mentions(t, string(c.Do(http.MethodGet, "/v1/"+list+"?task="+task, nil).Body), `"items":[]`)
			hides(t, c.Do(http.MethodGet, "/v1/"+list+"?limit=200", nil), res, "res-v")
		}
	}
	w.As("agent-2", "agents").Post("/v1/actions", "joins", reservation(1)).Problem(http.StatusNotFound, "not_found")
	equal(t, "the handoff", w.Owner.Handoff(h.ID), h)
	w.inventory.wantSent(anything, 0)
}

func TestTenantsMayUseTheSameIDs(t *testing.T) {
	w := start(t, twoTenants)
	stranger, _ := w.stranger()
	w.reserve()

	equal(t, "their record", stranger.Act("reserve", reservation(2)).Evidence.Object, "RES-72")
	guardtest.Read[model.Task](stranger.UndoTask("undo-task", task), http.StatusCreated)

	w.wantTask(model.TaskStateOpen, results{"reserve": model.ResultStanding})
	w.inventory.wantEffects("reserve RES-71", "reserve RES-72", "cancel RES-72")
}

func TestConnectorServesOnlyItsTenants(t *testing.T) {
	w := start(t)
	stranger, _ := w.stranger()

	equal(t, "the field at fault", stranger.Post("/v1/actions", "reserve", reservation(2)).Problem(http.StatusUnprocessableEntity, "invalid_field").Field, "type")

	w.inventory.wantSent(anything, 0)
}

func TestOnlyATenantsAdminsManageItsGrants(t *testing.T) {
	w := start(t)
	_, theirAdmin := w.stranger()
	grant := model.Grant{Principal: "sub:agent-1", Permissions: []model.Permission{"resolve"}, Systems: []string{"*"}, Tasks: "any"}
	for _, a := range []ask{
		{"PUT", "/v1/grants/more", grant}, {"DELETE", "/v1/grants/agents", nil}, {"GET", "/v1/grants", nil}, {"GET", "/v1/grants/agents", nil},
		{"PUT", "/v1/suspensions/admin-1", model.SuspensionRequest{Reason: "Mine."}}, {"DELETE", "/v1/suspensions/agent-1", nil}, {"GET", "/v1/suspensions", nil},
	} {
		w.Owner.Do(a.method, a.path, a.body).Problem(http.StatusForbidden, "not_admin")
	}
	theirAdmin.Do(http.MethodDelete, "/v1/grants/agents", nil).Problem(http.StatusNotFound, "not_found")
	w.reserve()
	elsewhere := w.Agent.At(w.Replica().URL())
	elsewhere.Action("reserve")

	equal(t, "the withdrawal", w.Admin.Do(http.MethodDelete, "/v1/grants/agents", nil).Status, http.StatusNoContent)

	guardtest.Read[model.Problem](elsewhere.Post("/v1/actions", "reserve", reservation(2)), http.StatusNotFound)
	elsewhere.Do(http.MethodGet, "/v1/actions/reserve", nil).Problem(http.StatusNotFound, "not_found")
	equal(t, "grants", each(guardtest.Get[model.GrantList](w.Admin, "/v1/grants").Items, func(g model.Grant) string { return g.ID }), []string{"owners"})
}

func TestGrantsPutAtOnceAreAllKept(t *testing.T) {
	w := start(t)
	grant := model.Grant{Principal: "sub:x", Permissions: []model.Permission{"read"}, Systems: []string{"*"}, Tasks: "own"}

	answers := together(t, 12, func(i int) (guardtest.Response, error) {
		return w.Admin.Try(t.Context(), http.MethodPut, "/v1/grants/"+string(rune('a'+i)), grant)
	})

	equal(t, "statuses", statuses(answers), map[int]int{http.StatusOK: 12})
	equal(t, "grants", len(guardtest.Get[model.GrantList](w.Admin, "/v1/grants").Items), 2+12)
}

func TestResultIsWithheldFromACallerWhoLostReadWhileWaiting(t *testing.T) {
	w := start(t)
	reply := w.Inventory.HoldAfter(creates)
	answer := background(t, func() (guardtest.Response, error) { return post(t, w.Agent, "/v1/actions", "reserve", reservation(2)) })
	reach(t, reply)

	w.Admin.At(w.Replica().URL()).PutGrant("agents", "group:agents", model.ReachOwn, "act", "*")
	reply.Release()

	answer().Problem(http.StatusNotFound, "not_found")
	w.awaitAction("reserve", model.StateSucceeded)
}

func TestSuspensionStopsWaitingWorkAndEveryRequest(t *testing.T) {
	w := start(t)
	w.reserve()
	read := w.Inventory.HoldAfter(reads)
	w.beginUndo("reserve")
	reach(t, read)

	w.suspend("agent-1")
	read.Release()

	mentions(t, w.awaitIntent("undo-reserve", model.StateDenied).StateReason, "suspended")
	h := w.awaitHandoff(model.HandoffKindDenied)
	for _, a := range append(everyAsk(h), ask{"POST", "/v1/actions", reservation(2)}, ask{"GET", "/v1/actions", nil}, ask{"GET", "/v1/events", nil}) {
		w.Agent.Do(a.method, a.path, a.body, "Idempotency-Key", "reserve").Problem(http.StatusForbidden, "suspended")
	}
	w.As("agent-2", "agents").Act("unaffected", guardtest.Reserve("T-72", 1))
	w.inventory.wantSent(patches, 0)

	equal(t, "lifting it", w.Admin.Do(http.MethodDelete, "/v1/suspensions/agent-1", nil).Status, http.StatusNoContent)
	w.undoTask(model.TaskStateCompensated)
}

func TestStoredGroupsExpire(t *testing.T) {
	const maxAge = time.Second
	w := start(t, configure(func(c *config.Config) { c.Auth.GroupsMaxAge = maxAge }))
	w.Admin.PutGrant("by-name", "sub:agent-2", model.ReachOwn, "read act compensate", "*")
	byName := w.As("agent-2", "agents")
	w.reserve()
	byName.Act("by-name", guardtest.Reserve("T-72", 1))
	held := w.Inventory.HoldAfter(always(reads))
	w.beginUndo("reserve")
	last := accepted[model.Intent](byName.Undo("undo-by-name", "by-name", guardtest.Async...))

	time.Sleep(time.Until(last.CreatedAt.Add(maxAge + maxAge/2)))
	held.Release()

	mentions(t, w.awaitIntent("undo-reserve", model.StateDenied).StateReason, "expired")
	w.awaitIntent(last.ID, model.StateSucceeded)
	w.inventory.wantRecord(res, 2, inventory.Reserved)
}

func TestBadTokens(t *testing.T) {
	w := start(t)
	secret := []byte(w.Config.Auth.HS256Secret)
	sign := func(method jwt.SigningMethod, key any, claim string, value any) string {
		claims := jwt.MapClaims{"iss": w.Config.Auth.Issuer, "aud": "guard", "exp": time.Now().Add(time.Hour).Unix(), "sub": "agent-1", "tenant": inventory.Tenant, "groups": []string{"agents"}}
		if claims[claim] = value; value == nil {
			delete(claims, claim)
		}
		token, err := jwt.NewWithClaims(method, claims).SignedString(key)
		must(t, err)
		return "Bearer " + token
	}
	with := func(claim string, value any) string { return sign(jwt.SigningMethodHS256, secret, claim, value) }
	for name, header := range map[string]string{
		"none": "", "another scheme": "Basic YTpi", "no JWT": "Bearer a.b.c", "very long": "Bearer " + strings.Repeat("a", 30_000),
		"unsigned": sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "", nil), "another algorithm": sign(jwt.SigningMethodHS512, secret, "", nil),
		"another key": sign(jwt.SigningMethodHS256, []byte("another secret of thirty-two bytes"), "", nil),
		"expired":     with("exp", time.Now().Add(-time.Minute).Unix()), "no expiry": with("exp", nil), "not yet valid": with("nbf", time.Now().Add(time.Hour).Unix()),
		"another issuer": with("iss", "https://other.example"), "another audience": with("aud", "other"),
		"no subject": with("sub", nil), "no tenant": with("tenant", nil), "a list of tenants": with("tenant", []string{inventory.Tenant}),
		"NUL in the tenant": with("tenant", "a\x00"), "NUL in the subject": with("sub", "a\x00"), "a long subject": with("sub", strings.Repeat("a", 5000)),
	} {
		r := w.Agent.Post("/v1/actions", "reserve", reservation(2), "Authorization", header)
		equal(t, name, r.Status, http.StatusUnauthorized)
		mentions(t, r.Header.Get("WWW-Authenticate"), "Bearer")
	}
	w.inventory.wantSent(anything, 0)
	equal(t, "a good token", w.Agent.Post("/v1/actions", "reserve", reservation(2), "Authorization", with("", nil)).Status, http.StatusCreated)
}
