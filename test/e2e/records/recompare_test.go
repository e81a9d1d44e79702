package records

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// beforeWrites makes an edit just before each of the next n writes arrives.
func (w *world) beforeWrites(n int, patch func(i int) string) {
	var seen atomic.Int64
	w.crm.onRequest(func(r *http.Request) {
		if r.Method != http.MethodGet {
			if i := int(seen.Add(1)); i <= n {
				w.crm.edit(rec, patch(i))
			}
		}
	})
}

func rescore(i int) string { return fmt.Sprintf(`{"score":%d}`, 10+i) }

// wantOneVersionPerID requires that no request id was sent with two versions.
func (w *world) wantOneVersionPerID() {
	w.t.Helper()
	pinned := map[string]string{}
	for _, r := range w.crm.Requests(patches) {
		if first, ok := pinned[r.Key]; ok && first != r.IfMatch {
			w.t.Fatalf("request %s was pinned to %s and to %s", r.Key, first, r.IfMatch)
		}
		pinned[r.Key] = r.IfMatch
	}
}

func TestRecordThatMovesAfterTheComparisonIsComparedAgain(t *testing.T) {
	w := scored(t, "[score]")
	w.beforeWrites(2, rescore)

	w.undo(task)

	w.crm.want(rec, `{"a":1,"b":1,"score":12,"stats":{"views":1,"owner":"kim"}}`)
	w.wantUndone(task)
	w.wantOneVersionPerID()
	last := w.intent("set")
	equal(t, "the link", w.Owner.Intent(last.Previous).ReplacedBy, last.ID)
	equal(t, "intents", len(guardtest.Get[model.IntentList](w.Owner, "/v1/intents").Items), 3)
}

func TestComparingAgainIsBounded(t *testing.T) {
	w := scored(t, "[score]")
	w.beforeWrites(100, rescore)

	w.undo(task)

	// The action, the first undo, and three more.
	w.crm.wantSent(patches, 5)
	w.wantOneVersionPerID()
	w.wantHandoff("set", model.StateConflict)
	equal(t, "handoffs", len(w.handoffs("")), 1)
}

func TestPersonsEditAfterTheComparisonStands(t *testing.T) {
	w := scored(t, "[score]")
	w.crm.edit(rec, `{"score":5}`)
	w.beforeWrites(1, func(int) string { return `{"a":7}` })

	w.undo(task)

	w.crm.want(rec, `{"a":7,"b":1,"discount":90,"score":5,"stats":{"views":1,"owner":"kim"}}`)
	w.wantHandoff("set", model.StateConflict)
}

func TestComparedUndoThatIsLostIsNotPinnedAgain(t *testing.T) {
	w := scored(t, "[score]")
	w.crm.edit(rec, `{"score":5}`)
	w.crm.DropBefore(patches)
	w.beforeWrites(1, rescore)

	w.undo(task)

	w.wantOneVersionPerID()
	w.wantHandoff("set", model.StateUnknown)
}
