package sagas

import (
	"net/http"
	"testing"

	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestBulkRedriveProcessesDeadLettersAgain(t *testing.T) {
	t.Parallel()
	r := open(t, setup{})
	slow := r.holdChargeWithoutContract()
	garbage := r.deadLetter(shop.Payment, []byte("<html>Bad Gateway</html>"))
	r.renameCharge()
	slow.Release()
	guardtest.Eventually(t, "a dead letter for the reply", func() bool { return len(r.openHandoffs()) == 2 })
	r.restoreCharge()
	request := model.RedriveRequest{Reason: "The connector is fixed.", Filter: &model.RedriveFilter{Until: r.openHandoffs()[0].CreatedAt}}

	got := guardtest.Read[model.RedriveList](r.Owner.Do(http.MethodPost, "/v1/handoffs/redrive", request), http.StatusOK).Items

	if len(got) != 2 || got[0].Outcome != model.RedriveOutcomeRedriven || got[1].Problem == nil || got[1].Problem.Code != "still_unusable" {
		t.Fatalf("the redrives are %+v", got)
	}
	r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...)
	if left := r.openHandoffs(); len(left) != 1 || left[0].ID != garbage.ID {
		t.Errorf("still open: %+v", left)
	}
}
