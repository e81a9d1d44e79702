package erase_test

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/guard/internal/access"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/internal/wire"
)

func marker(path string) string { return "((" + path + "))" }

// fill gives every stored field that can hold text its own path as a value, and notes the paths.
func fill(v reflect.Value, path string, paths map[string]bool) {
	switch t := v.Type(); {
	case t == reflect.TypeFor[json.RawMessage]():
		v.SetBytes([]byte(strconv.Quote(marker(path))))
	case t == reflect.TypeFor[[]byte]():
		v.SetBytes([]byte(marker(path)))
	case t.Kind() == reflect.String:
		v.SetString(marker(path))
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		fill(v.Elem(), path, paths)
		return
	case t.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(t, 1, 1))
		fill(v.Index(0), path, paths)
		return
	case t.Kind() == reflect.Map:
		value := reflect.New(t.Elem()).Elem()
		fill(value, path, paths)
		v.Set(reflect.MakeMap(t))
		v.SetMapIndex(reflect.ValueOf("key").Convert(t.Key()), value)
		return
	case t.Kind() == reflect.Struct && t.PkgPath() != "time":
		for field, value := range v.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Anonymous {
				fill(value, path, paths)
			} else if field.IsExported() && name != "-" {
				fill(value, path+"."+name, paths)
			}
		}
		return
	default: // the guard's own flag, count or time
		return
	}
	paths[path] = true
}

func filled[T any](path string, paths map[string]bool) (value T) {
	fill(reflect.ValueOf(&value).Elem(), path, paths)
	return value
}

// storeEverything commits a task and a batch in which every field has a value, and returns the fields' paths.
func (w *world) storeEverything() map[string]bool {
	paths, s := map[string]bool{}, w.eraser.Store
	tx := task.Begin(task.New(task.Key{Tenant: inventory.Tenant, ID: "T"}), &task.Env{Now: s.Now(), Policy: &access.Policy{}, Settings: &task.Settings{Notify: true}})
	tx.UpdateHeader(func(h *task.Header) {
		*h = filled[task.Header]("header", paths)
		h.CreatedAt, h.UpdatedAt, h.Saga.Current = s.Now(), s.Now(), "action"
	})
	action, undo, evidence := filled[task.Write]("write", paths), filled[task.Write]("write", paths), filled[task.Evidence]("evidence", paths)
	action.ID, action.System, action.Phase, action.Intent = "action", "inventory", phase.Succeeded, nil
	undo.ID, undo.System, undo.Phase, undo.Action, undo.Intent.Action = "undo", "inventory", phase.Conflict, nil, action.ID
	evidence.Source = task.Observed
	tx.AddWrite(&action)
	tx.AddWrite(&undo)
	tx.SetEvidence(&action, evidence, action.Action.Claim)
	h := filled[task.Handoff]("handoff", paths)
	h.Write, h.CreatedAt, h.NextCheckAt, h.ClosedAt = undo.ID, s.Now(), s.Now(), s.Now()
	tx.AddHandoff(&h)
	tx.Log(&action, filled[task.Event]("event", paths))
	notice := filled[task.NoticeData]("notice", paths)
	notice.Handoff = h.ID
	tx.Notify(task.EventHandoffClosed, notice, "team")
	must(w.t, s.Commit(tx))

	b := filled[task.Batch]("batch", paths)
	b.Tenant, b.Started, b.Parts[0].Task, b.Parts[0].Actions = inventory.Tenant, 1, "T", []wire.WriteID{action.ID}
	w.text(`INSERT INTO batches (tenant, id, body) VALUES ($1, $2, $3) RETURNING id`, string(b.Tenant), string(b.ID), string(jsonvalue.Must(b)))
	must(w.t, s.Audit(w.t.Context(), b.Tenant, task.Event{Type: task.EventBatchStarted, Reason: string(b.ID) + ": " + b.Why}))
	_, err := s.Batch(w.t.Context(), b.Tenant, b.ID) // its parts get their rows
	must(w.t, err)
	return paths
}

func (w *world) dump() string {
	return strings.Join(slices.Collect(maps.Values(pgtest.Rows(w.t, w.Config.DatabaseURL))), "\n")
}

// testdata/fields.txt has a decision for each stored field that can hold text, and for each column of the tables that hold them.
func TestEveryStoredFieldIsKeptOrErasedOnPurpose(t *testing.T) {
	w := prepare(t, guardtest.Options{})
	paths := w.storeEverything()
	for column := range strings.FieldsSeq(w.text(`SELECT string_agg(table_name || ':' || column_name, ' ') FROM information_schema.columns
		WHERE table_schema = current_schema() AND table_name IN ('tasks', 'writes', 'handoffs', 'events', 'batches', 'batch_parts', 'previews', 'preview_parts', 'notices')`)) {
		paths[column] = true
	}
	before := w.dump()

	w.mustErase(marker("evidence.object"))

	after := w.dump()
	file, err := os.ReadFile("testdata/fields.txt")
	must(t, err)
	decided := map[string]string{}
	for line := range strings.Lines(string(file)) {
		if words := strings.Fields(line); len(words) > 1 && !strings.HasPrefix(line, "#") {
			if decided[words[1]] = words[0]; !paths[words[1]] {
				t.Errorf("%s is no longer stored", words[1])
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		planted, left := pgtest.Holds(before, marker(path)), pgtest.Holds(after, marker(path))
		switch decision := decided[path]; {
		case decision != "erased" && decision != "kept" && decision != "derived":
			t.Errorf("decide whether erasure keeps %s, and add it to testdata/fields.txt (planted %t, left %t)", path, planted, left)
		case decision == "erased" && (!planted || left):
			t.Errorf("%s is to be erased: planted %t, left %t", path, planted, left)
		case decision == "kept" && planted && !left:
			t.Errorf("%s is to be kept, and has gone", path)
		}
	}
	if got := w.text(`SELECT concat_ws('', labels, evidence_outline, large) FROM writes WHERE id = 'action'`); got != "" {
		t.Errorf("the derived columns still hold %s", got)
	}
}
