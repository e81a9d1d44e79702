package sagas

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
	"example.com/guard/participant/natswire"
)

func TestAMessageThatTheBrokerCanNeverTakeFailsAtOnce(t *testing.T) {
	t.Parallel()
	r := open(t, setup{})
	charge := func(id, customer string) model.Action {
		request := model.ActionRequest{Task: id, Step: "charge", Type: "payment.charge", Input: fmt.Appendf(nil, `{"customer":%q,"amount":1}`, customer)}
		return guardtest.Read[model.Action](r.Agent.Post("/v1/actions", id, request, "Prefer", "wait=30"), http.StatusCreated)
	}
	wantFailed := func(action model.Action, cause string) {
		t.Helper()
		if action.State != model.StateFailed || len(action.Attempts) != 1 || !strings.Contains(action.Reason, cause) {
			t.Errorf("it is %s after %d attempts: %s", action.State, len(action.Attempts), action.Reason)
		}
	}

	wantFailed(charge("over-the-servers-limit", strings.Repeat(`"`, 400_000)), "maximum payload") // each is escaped twice

	charge("small", "C-1")
	stream, err := r.js.Stream(t.Context(), natswire.Commands("payment").Name)
	must(t, err)
	config := stream.CachedInfo().Config
	config.MaxMsgSize = 10_000
	_, err = r.js.UpdateStream(t.Context(), config)
	must(t, err)
	wantFailed(charge("over-the-streams-limit", strings.Repeat("x", 20_000)), "exceeds maximum")
}
