package probe_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"testing"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/connector/probe"
)

// payments dedupes by key, as Stripe does. Each refund is pending at first, so the probe has to poll.
func payments(refundsTwice bool) http.HandlerFunc {
	var mu sync.Mutex
	byKey, lists := map[string]map[string]any{}, map[string][]any{}
	return func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		key, list := r.Header.Get("Idempotency-Key"), r.URL.Path+r.FormValue("payment_intent")
		answer := map[string]any{"data": append([]any{}, lists[list]...)}
		switch refund := strings.HasSuffix(r.URL.Path, "/refunds"); {
		case r.Method == http.MethodGet && r.FormValue("expand[]") == "latest_charge":
			refunds := lists["/v1/refunds"+path.Base(r.URL.Path)]
			answer = map[string]any{"latest_charge": map[string]any{"amount_refunded": 100 * len(refunds)}}
		case r.Method == http.MethodGet:
		case byKey[key] != nil:
			answer = byKey[key]
		case refund && len(lists[list]) > 0 && !refundsTwice:
			w.WriteHeader(http.StatusBadRequest)
			answer = map[string]any{"error": map[string]any{"code": "charge_already_refunded"}}
		default:
			answer = map[string]any{
				"id": fmt.Sprint("id_", len(byKey)), "status": "succeeded", "amount": 100,
				"metadata": map[string]any{"guard_request": r.FormValue("metadata[guard_request]")},
			}
			byKey[key], lists[list] = answer, append(lists[list], answer)
			if refund {
				answer = map[string]any{"status": "pending"}
			}
		}
		_ = json.NewEncoder(w).Encode(answer)
	}
}

func TestAServerRuleIsRacedWithoutAVersion(t *testing.T) {
	t.Parallel()
	probeWith := func(h http.Handler) report {
		server := httptest.NewServer(h)
		defer server.Close()
		return run(t, load(t, template(t, "stripe-refunds"), map[string]string{"STRIPE_URL": server.URL}),
			options("charge", `{"customer":"cus_1","payment_method":"pm_1","amount":100,"currency":"usd"}`))
	}
	probeWith(payments(false)).concludes(probe.Met, connector.GuaranteeServerRule).ranEverything().
		has("charge/refund", probe.RepeatedKey, probe.Passed, "").has("charge/refund", probe.Race, probe.Passed, "")
	probeWith(payments(true)).concludes(probe.NotMet, connector.GuaranteeNone).has("charge/refund", probe.Race, probe.Failed, "8 of 8")
}
