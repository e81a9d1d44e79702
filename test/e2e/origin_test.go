package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/access/jwt"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

func TestMetadataShowsInHandoffsAndFindsItsWork(t *testing.T) {
	w := start(t, twoSystems)
	const link = "https://chat.example/c?id=7&x=会话 1"
	r := reservation(2)
	r.Metadata, r.OnBehalfOf = map[string]string{"run": "42", "chat": link}, "sales-7"
	w.inventory.editQty(w.Agent.Act("reserve", r).Evidence.Object, 3)
	w.undo("reserve", model.StateConflict)
	w.Agent.Act("plain", guardtest.Reserve("T-72", 1))
	guardtest.Read[model.BulkResult](w.Agent.Post("/v1/actions/bulk", "bulk", model.BulkRequest{Task: "T-72", Metadata: map[string]string{"run": "43"}, Actions: []model.BulkAction{
		{Step: "a", Type: "warehouse.reserve", Input: r.Input},
	}}), http.StatusCreated)

	h := w.awaitHandoff(model.HandoffKindConflict)

	equal(t, "the handoff", []any{h.Metadata, h.OnBehalfOf, h.Action.Metadata}, []any{r.Metadata, "sales-7", r.Metadata})
	found := func(c *guardtest.Caller, path string) []string {
		return each(guardtest.Get[struct{ Items []struct{ ID string } }](c, "/v1/"+path).Items, func(i struct{ ID string }) string { return i.ID })
	}
	for path, want := range map[string][]string{
		"actions?metadata=run=42&metadata=" + url.QueryEscape("chat="+link): {"reserve"},
		"actions?metadata=run=43":                      {"bulk-1"},
		"actions?metadata=run=43&on_behalf_of=sales-7": nil,
		"tasks?metadata=run=43":                        {"T-72"},
		"tasks?on_behalf_of=sales-7":                   {task},
		"handoffs?on_behalf_of=sales-7":                {h.ID},
		"handoffs?metadata=run=4":                      nil,
	} {
		equal(t, path, found(w.Owner, path), want)
	}
	w.Admin.PutGrant("narrow", "group:narrow", model.ReachAny, "read", "inventory")
	equal(t, "by the metadata of a system that it may not read", found(w.As("narrow-1", "narrow"), "tasks?metadata=run=43"), nil)
	w.Owner.Do(http.MethodGet, "/v1/tasks?metadata=run", nil).Problem(http.StatusBadRequest, "invalid_filter")
	r.OnBehalfOf = "sales-8"
	w.Agent.Post("/v1/actions", "reserve", r).Problem(http.StatusUnprocessableEntity, "key_reused")
	for _, bad := range []map[string]string{{"a=b": "c"}, {"": "c"}, {"a": "line\nbreak"}, {"a": strings.Repeat("x", 1025)}} {
		r.Metadata = bad
		w.Agent.Post("/v1/actions", "bad", r).Problem(http.StatusUnprocessableEntity, "invalid_field")
	}
}

func TestTemplatesSeeTheVerifiedCallerAndOnlySelectedClaims(t *testing.T) {
	w := start(t, configure(func(c *config.Config) { c.Auth.TemplateClaims = []string{"email"} }), connector(
		`headers: { Idempotency-Key: "{{ request.id }}" }`, `headers: { Idempotency-Key: "{{ subject }} {{ claims.email }} {{ size(claims) }}" }`,
		`Idempotency-Key: "{{ request.id }}" }
          body: { action: cancel`, `Idempotency-Key: "{{ subject }} for {{ forward.claims.email }}" }
          body: { action: cancel`))
	token, err := jwt.Sign(w.Config.Auth, access.Identity{
		Tenant: inventory.Tenant, Subject: "agent-1", Groups: []string{"agents"}, Claims: wire.Fields{"email": []byte(`"a&b@example.com"`), "salary": []byte("1")},
	}, time.Hour)
	must(t, err)
	mentions(t, w.act("unclaimed", reservation(1), model.StateFailed).Reason, "email")
	w.Agent.Token = token
	r := reservation(2)
	r.OnBehalfOf = "somebody-else"

	w.Agent.Act("reserve", r)
	guardtest.Read[model.Intent](w.Owner.Undo("undo", "reserve"), http.StatusCreated)

	equal(t, "the write's header", w.Inventory.Requests(creates)[0].Key, "agent-1 a&b@example.com 1")
	equal(t, "the undo's header", w.Inventory.Requests(patches)[0].Key, "owner-1 for a&b@example.com")
}
