package migrations_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/cli"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

type object = map[string]any

// answers is what a guard says about its records, by API path or by line of the export.
type answers map[string]object

// observe returns the answers of a guard on a fixture, and how they differ at a fresh replica once every task has
// been stored again. The recorder keeps a release's, and the tests compare today's with them.
func observe(t *testing.T, schema int) (first, rewritten answers) {
	d, taken := restorePaused(t, schema)
	d.Use(d.Replica())
	first = reader{t, d, taken}.answers()
	for _, path := range slices.Sorted(maps.Keys(first)) {
		if task, ok := strings.CutPrefix(path, "/v1/tasks/"); ok && first[path]["code"] != "retired" {
			rewrite(t, d, task)
		}
	}
	d.App.Stop()
	d.Use(d.Replica())
	rewritten = answers{}
	for key, answer := range (reader{t, d, taken}).answers() {
		// The rewrites' own records are left out.
		if changed := changes(first[key], answer); first[key] != nil && len(changed) > 0 {
			rewritten[key] = changed
		}
	}
	return first, rewritten
}

// rewrite makes the guard store a task again, by the least change that the task takes. None sends anything.
func rewrite(t *testing.T, d deployment, id string) {
	t.Helper()
	clerk := d.As("clerk-1", "clerks") // may do all but compensate
	task := clerk.Task(id)
	undone := slices.IndexFunc(task.Items, func(item model.Item) bool { return item.Intent != "" })
	switch {
	case task.Handoff != "":
		for _, h := range guardtest.Get[model.HandoffList](clerk, "/v1/handoffs?state=open&task="+id).Items {
			guardtest.Read[model.Handoff](clerk.Do(http.MethodPost, "/v1/handoffs/"+h.ID+"/notes", model.NoteRequest{Text: "Seen."}), http.StatusOK)
		}
	case undone >= 0: // a refused request is kept for the audit
		clerk.Undo(id+".rewrite", task.Items[undone].Action, guardtest.Async...).Problem(http.StatusForbidden, "forbidden")
	default:
		clerk.Act(id+".rewrite", reportedNotice(id))
	}
}

// reportedNotice is an action that any task takes, and that has no lookup.
func reportedNotice(task string) model.ActionRequest {
	return model.ActionRequest{Task: task, Step: "tell", Type: "inventory.notify", Mode: model.ModeReport, Evidence: &model.EvidenceReport{Object: task}}
}

// changes returns the fields in which b differs from a. One that b lacks is null.
func changes(a, b object) object {
	changed := object{}
	for _, side := range []object{a, b} {
		for field := range side {
			if !reflect.DeepEqual(a[field], b[field]) {
				changed[field] = b[field]
			}
		}
	}
	return changed
}

type reader struct {
	t *testing.T
	deployment
	taken time.Time
}

// answers reads the export, and each of its records from the API. To keep the fixture small, a record that is
// shown twice is kept once, and then as its changes.
func (r reader) answers() answers {
	all, history := answers{}, map[string][]object{}
	paths := map[string]string{"task": "tasks", "retired_task": "tasks", "action": "actions", "intent": "intents", "handoff": "handoffs", "batch": "batches", "grant": "grants"}
	for _, line := range r.export() {
		kind, data := line["record"].(string), line["data"].(object)
		switch {
		case kind == "event" && data["at"] != afterTheDump:
			task, _ := data["task"].(string)
			history[task] = append(history[task], data)
		case kind == "suspension":
			all[fmt.Sprint("export suspension ", data["subject"])] = data
		case paths[kind] != "":
			path := fmt.Sprintf("/v1/%s/%s", paths[kind], data["id"])
			answer := r.get(path)
			all[path], all[fmt.Sprint("export ", kind, " ", data["id"])] = answer, changes(answer, data)
			for _, field := range []string{"action", "intent"} {
				if write, ok := answer[field].(object); ok {
					answer[field] = object{"id": write["id"], "changes": changes(all[fmt.Sprintf("/v1/%ss/%s", field, write["id"])], write)}
				}
			}
		}
	}
	for task, events := range history {
		all["export events "+task] = object{"digest": fmt.Sprintf("%d events, %.8x", len(events), sha256.Sum256(encode(r.t, events)))}
	}
	all["/v1/suspensions"] = r.get("/v1/suspensions")
	return all
}

func (r reader) get(path string) object {
	caller := r.Owner
	if strings.HasPrefix(path, "/v1/grants") || path == "/v1/suspensions" {
		caller = r.Admin
	}
	answer := caller.Do(http.MethodGet, path, nil)
	if answer.Status != http.StatusOK && answer.Status != http.StatusGone {
		r.t.Fatalf("%s: %d %s", path, answer.Status, answer.Body)
	}
	body := r.decode(answer.Body)
	items, _ := body["items"].([]any)
	for _, item := range items { // what this caller may do is no part of what is stored
		delete(item.(object), "may_undo")
		delete(item.(object), "may_withdraw")
	}
	return body
}

func (r reader) export() (lines []object) {
	var out, problems bytes.Buffer
	args := []string{"export", "--config", filepath.Join(r.Dir, "guard.yaml"), "--tenant", inventory.Tenant}
	if code := cli.Run(r.t.Context(), args, &cli.Process{Stdout: &out, Stderr: &problems, Env: r.Lookup}); code != 0 {
		r.t.Fatalf("the export ended with %d: %s", code, &problems)
	}
	for line := range bytes.Lines(out.Bytes()) {
		lines = append(lines, r.decode(line))
	}
	return lines
}

func (r reader) decode(text []byte) (value object) {
	check(r.t, json.Unmarshal(text, &value))
	r.relativeTimes(value)
	return value
}

const afterTheDump = "after the dump"

// relativeTimes counts times from the dump, so that they compare exactly however far it was moved.
func (r reader) relativeTimes(value any) any {
	switch v := value.(type) {
	case object:
		for field := range v {
			v[field] = r.relativeTimes(v[field])
		}
	case []any:
		for i := range v {
			v[i] = r.relativeTimes(v[i])
		}
	case string:
		at, err := time.Parse(time.RFC3339, v)
		if err != nil {
			return v
		}
		if at.After(r.taken) && at.Before(r.taken.Add(time.Hour)) { // a stored deadline lies further ahead
			return afterTheDump
		}
		return at.Sub(r.taken).String()
	}
	return value
}

func encode(t *testing.T, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	check(t, err)
	return text
}
