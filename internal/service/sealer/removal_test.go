package sealer_test

import (
	"crypto/sha256"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/guard/internal/seal"
	"example.com/guard/internal/service/export"
	"example.com/guard/internal/store"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

func (w *world) erase(object string) {
	w.t.Helper()
	w.guard("erase", "--tenant", tenant, "--system", "inventory", "--object", object, "--reason", "Request 4711.", "--yes").exits(0)
}

func (w *world) retire() {
	w.t.Helper()
	_, err := w.App.Store().Retire(w.t.Context(), w.App.Store().Now())
	must(w.t, err)
}

func (w *world) storedBlocks() (blocks []*seal.Block) {
	pool, err := store.Connect(w.t.Context(), w.Config.DatabaseURL, 1)
	must(w.t, err)
	defer pool.Close()
	must(w.t, store.ReadSnapshot(w.t.Context(), pool, wire.Tenant(tenant), func(s *store.Snapshot) error {
		return s.History().Blocks(w.t.Context(), func(b *seal.Block) error {
			blocks = append(blocks, b)
			return nil
		})
	}))
	return blocks
}

func (w *world) exportedBlocks() (blocks []*seal.Block) {
	for text := range strings.Lines(w.export()) {
		if strings.HasPrefix(text, `{"record":"seal"`) {
			var line export.Line[*seal.Block]
			must(w.t, json.Unmarshal([]byte(text), &line))
			blocks = append(blocks, line.Data)
		}
	}
	return blocks
}

// confirms reports whether a right guess at a text can be checked against the blocks, with any salt in them or none.
func confirms(blocks []*seal.Block, guess string) bool {
	value := sha256.Sum256([]byte(guess))
	for _, b := range blocks {
		for _, salt := range append(slices.Collect(slices.Chunk(b.Salts, 16)), nil) {
			salted := sha256.Sum256(slices.Concat(salt, value[:]))
			if leaves := string(b.Leaves); strings.Contains(leaves, string(salted[:])) || strings.Contains(leaves, string(value[:])) {
				return true
			}
		}
	}
	return false
}

// wantNoSalts is about the task's evidence and decisions.
func (w *world) wantNoSalts(task wire.TaskID) {
	w.t.Helper()
	for _, b := range w.storedBlocks() {
		must(w.t, b.EachLeaf(func(l *seal.Leaf) {
			if l.Task == task && l.Kind != seal.Event && l.Salted() {
				w.t.Errorf("%s still has a salt", l.Name)
			}
		}))
	}
}

func TestErasureAndRetentionLeaveTheChainValidAndNoWayToGuess(t *testing.T) {
	for name, c := range map[string]struct {
		remove func(w *world, object string)
		none   string
	}{
		"erasure":   {(*world).erase, "Erased 0 "},
		"retention": {func(w *world, _ string) { w.retire() }, "Retired 0 "},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, guardtest.Options{})
			object := w.kept("gone")
			w.kept("stays")
			w.exec(`UPDATE tasks SET updated_at = now() + interval '1 hour' WHERE id = 'stays'`)
			w.seal()
			for _, blocks := range [][]*seal.Block{w.storedBlocks(), w.exportedBlocks()} {
				if !confirms(blocks, reasonFor("gone")) || !confirms(blocks, "ticket-gone") {
					t.Fatal("the test cannot confirm a guess even with the salts")
				}
			}
			wantOnlyTheRest := func(where string, blocks []*seal.Block) {
				if confirms(blocks, reasonFor("gone")) || confirms(blocks, "ticket-gone") || !confirms(blocks, reasonFor("stays")) {
					t.Errorf("%s has the wrong salts", where)
				}
			}

			release := w.holdSealing()
			c.remove(w, object)
			w.verify().exits(0, intact, "on the word of events that are not sealed yet")
			w.verifyFile(w.export()).exits(3, "Export it again")
			wantOnlyTheRest("an early export", w.exportedBlocks())

			release()
			w.seal()
			for _, o := range w.verifyBoth() {
				o.exits(0, intact, "Not yet sealed 0 records")
				if said := strings.Join(strings.Fields(o.stdout), " "); strings.Contains(said, c.none) || strings.Contains(said, "on the word") {
					t.Error(said)
				}
			}
			wantOnlyTheRest("the database", w.storedBlocks())
			wantOnlyTheRest("an export", w.exportedBlocks())
			w.wantNoSalts("gone")

			// The event covers its own task and no other.
			restore := w.save()
			w.exec(`UPDATE writes SET evidence = evidence_erased(evidence) WHERE id = 'reserve-stays'`)
			w.verifyBoth().exit(1, evidenceOf("reserve-stays")+" was changed: a value was blanked")
			restore()
			w.exec(`DELETE FROM events WHERE task = 'stays'`)
			w.verifyBoth().exit(1, `in task "stays" was removed`)
			restore()
			w.exec(`DELETE FROM events WHERE body::text ~ 'record.erased|history.retired'`)
			w.verifyBoth().exit(1, "is NOT as it was sealed")
		})
	}
}

func TestWhatIsRemovedBeforeItIsSealed(t *testing.T) {
	w := start(t, guardtest.Options{})
	w.seal()
	release := w.holdSealing()
	w.undone("retired")
	w.retire()
	w.erase(w.kept("erased"))
	w.verify().exits(0, intact)
	release()
	w.seal()
	w.verifyBoth().exit(0, intact, "1 pieces of evidence, 1 decisions", "Not yet sealed 0 records")
	w.wantNoSalts("erased")
}

func TestErasureCoversOnlyItsOwnActionsAndOnlyBlanks(t *testing.T) {
	w := start(t, guardtest.Options{})
	object := w.reserve("task")
	w.Agent.Act("other-task", guardtest.Reserve("task", 4))
	guardtest.Read[model.Task](w.Agent.UndoTask("undo", "task"), http.StatusCreated)
	w.seal()
	w.erase(object)
	w.App.Stop()
	restore := w.save()

	w.exec(`UPDATE writes SET evidence = evidence_erased(evidence) WHERE id = 'other-task'`)
	w.verifyBoth().exit(1, evidenceOf("other-task")+" was changed: a value was blanked")
	restore()
	w.exec(editEvidence, "reserve-task", `"object"`, `"written":{"qty":9},"object"`)
	w.verifyBoth().exit(1, evidenceOf("reserve-task")+" was changed")
	restore()
	w.exec(`UPDATE events SET body = replace(body::text, 'Request 4711.', '[erased]')::json`)
	w.verifyBoth().exit(1, "was changed: a value was blanked")
	restore()

	w.restart(firstKey)
	w.retire()
	w.seal()
	w.verifyBoth().exit(0, intact, "0 pieces of evidence")
	if salts := query[int](w, `SELECT count(*) FROM seals WHERE btrim(salts, '\x00') <> '' OR salted_tasks IS NOT NULL OR salted_since IS NOT NULL`); salts > 0 {
		t.Errorf("%d blocks still have salts", salts)
	}
}
