package sealer_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/guard/internal/service/sealer"
	"example.com/guard/internal/testkit/guardtest"
)

// inbox keeps the bodies that webhooks bring, by path.
type inbox struct {
	t      *testing.T
	url    string
	mu     sync.Mutex
	bodies map[string][]string
}

func newInbox(t *testing.T) *inbox {
	b := &inbox{t: t, bodies: map[string][]string{}}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.bodies[r.URL.Path] = append(b.bodies[r.URL.Path], string(body))
	}))
	t.Cleanup(server.Close)
	b.url = server.URL
	return b
}

// config returns the edits that add three webhooks, and further lines.
func (b *inbox) config(more string) []string {
	return []string{"auth:", fmt.Sprintf(`%s
public_url: https://guard.example
webhooks:
  - { url: %[2]s/checkpoints, secret: %[3]s, events: [history.checkpoint] }
  - { url: %[2]s/other-tenant, secret: %[3]s, events: [history.checkpoint], tenants: [tenant-other] }
  - { url: %[2]s/unfiltered, secret: %[3]s }
auth:`, more, b.url, "whsec_c2lnbmluZy1zZWNyZXQtZm9yLXRlc3Rz")}
}

func (b *inbox) at(path string) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.bodies[path])
}

// await returns all that has come, once something has.
func (b *inbox) await(path string) string {
	b.t.Helper()
	guardtest.Eventually(b.t, "a webhook at "+path, func() bool { return len(b.at(path)) > 0 })
	return strings.Join(b.at(path), "\n")
}

func TestACheckpointFromAWebhookShowsATruncation(t *testing.T) {
	inbox := newInbox(t)
	w := start(t, guardtest.Options{ConfigEdits: inbox.config("")})
	other := w.Replica()
	w.seal()
	inbox.await("/checkpoints")
	w.kept("task")
	w.seal()
	w.exec(`UPDATE sent_checkpoints SET sent_at = sent_at - interval '1 minute'`)
	guardtest.Eventually(t, "a second checkpoint", func() bool { return len(inbox.at("/checkpoints")) > 1 })
	inbox.await("/unfiltered")
	guardtest.Eventually(t, "all is delivered", func() bool {
		return query[bool](w, `SELECT NOT EXISTS (TABLE notices) AND NOT EXISTS (SELECT FROM river_job WHERE finalized_at IS NULL)`)
	})
	other.Stop()
	w.App.Stop()

	bodies := inbox.at("/checkpoints")
	var last sealer.Notice
	must(t, json.Unmarshal([]byte(bodies[1]), &last))
	if head := query[int64](w, `SELECT max(number) FROM seals`); len(bodies) != 2 || last.Data.Number != head || strings.Contains(bodies[1], "link") {
		t.Fatalf("the chain has %d blocks, and the webhook got %s", head, bodies)
	}
	if strays := slices.Concat(inbox.at("/other-tenant"), inbox.at("/unfiltered")); strings.Contains(fmt.Sprint(strays), "checkpoint") {
		t.Errorf("webhooks that did not ask got %s", strays)
	}
	known := []string{"--checkpoint", w.file(bodies[1])}
	w.verifyBoth(known...).exit(0, intact)
	w.verifyBoth("--checkpoint", w.file("\ufeff"+inbox.await("/unfiltered")+"\r\n\r\n"+bodies[1]+"\r\n"+bodies[0])).exit(0, intact)
	forged := strings.Replace(bodies[1], `"block":`, `"block":1`, 1)
	w.verifyBoth("--checkpoint", w.file(forged)).exit(1, "is not valid", "did not make its signature")

	w.exec(`DELETE FROM seals WHERE through_position >= (SELECT min(position) FROM events WHERE task = 'task');
DELETE FROM events WHERE task = 'task'; DELETE FROM writes; DELETE FROM handoffs; DELETE FROM tasks`)
	w.verifyBoth().exit(0, "With no --checkpoint, history that was cut off at its end")
	through := query[string](w, `SELECT max(through_position)::text FROM seals`)
	w.verifyBoth(known...).exit(1, "the history was truncated", "from the first event after those with ids "+through+"-0-*")

	// The guard seals whatever follows, until the chain is as long as it was.
	w.restart(firstKey)
	for i := 0; query[int64](w, `SELECT max(number) FROM seals`) < last.Data.Number; i++ {
		w.reserve(fmt.Sprint("other", i))
		w.seal()
	}
	w.verifyBoth(known...).exit(1, "the chain was rewritten")

	w.App.Stop()
	w.exec(`DELETE FROM seals; DELETE FROM events; DELETE FROM writes; DELETE FROM tasks`)
	w.verifyBoth(known...).exit(1, "the history was truncated: the chain has 0 blocks")
}
