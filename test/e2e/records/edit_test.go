package records

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"example.com/guard/model"
)

// sweep is a task whose every step a person interrupts once.
type sweep struct {
	setup
	// creates makes the record in the task. Otherwise it is there before.
	creates bool
	// lines has the person edit a line too.
	lines bool
	// blind says before which requests the connector's own guarantee cannot see an edit.
	blind func(r *http.Request, edit personsEdit) bool
}

// personsEdit sets a field of the record, or of the line with that suffix, to 7.
type personsEdit struct{ suffix, field string }

var personsEdits = []personsEdit{{"", "a"}, {"", "new"}, {"-1", "qty"}}

func isWrite(r *http.Request) bool { return r.Method != http.MethodGet }

// The reads that stand in for a condition are not atomic with the write that follows.
func beforeAnyWrite(r *http.Request, _ personsEdit) bool { return isWrite(r) }

var sweeps = map[string]sweep{
	"versions":                 {},
	"versions of a create":     {creates: true},
	"204 with a version":       {setup: answers["the answer is a 204"]},
	"read_back":                {setup: silent},
	"tolerate a list":          {setup: setup{traits{}, []keys{tolerates("[score]")}}},
	"tolerate others":          {setup: setup{traits{}, []keys{tolerates("others"), sendsRestore}}},
	"read_back, tolerate":      {setup: setup{silent.traits, []keys{readBack, tolerates("others"), sendsRestore}}},
	"content":                  {setup: setup{traits{versions: hashed}, []keys{weak("content")}}},
	"coarse":                   {setup: sameSecond, blind: beforeAnyWrite},
	"coarse, read_back":        {setup: setup{traits{versions: coarse, answers: withNull}, []keys{weak("coarse"), readBack}}, blind: beforeAnyWrite},
	"read_back after a create": {setup: setup{traits{answers: withVersion}, []keys{readBack}}, creates: true},
	"tolerate after a create": {
		setup: setup{traits{}, []keys{tolerates("others"), {remove + "tolerate": "{fields: [score], why: Harmless.}"}}}, creates: true,
	},
	"coarse after a create":      {setup: sameSecond, creates: true, blind: beforeAnyWrite},
	"coarse, 204 after a create": {setup: setup{traits{versions: coarse, answers: withVersion}, []keys{weak("coarse"), noBody}}, creates: true, blind: beforeAnyWrite},
	"parts": {setup: setup{traits{}, []keys{hasLines}}, creates: true, lines: true, blind: func(r *http.Request, e personsEdit) bool {
		return e.suffix != "" && r.Method == http.MethodDelete
	}},
}

// Whenever the edit comes, it is there in the end. One that the agent overwrote, having read it, is brought back.
func TestPersonsEditSurvivesAtEveryPoint(t *testing.T) {
	each(t, sweeps, func(t *testing.T, c sweep) {
		w := c.start(t, shortLag)
		for _, edit := range personsEdits {
			if edit.suffix != "" && !c.lines {
				continue
			}
			point := 0
			for c.interrupt(w, edit, point) {
				point++
			}
			if point < 6 {
				t.Fatalf("the task made only %d requests", point)
			}
		}
	})
}

// interrupt runs the task and its undo on a fresh record, with the edit just before the request of that number. It
// reports whether there was such a request.
func (c sweep) interrupt(w *world, edit personsEdit, point int) bool {
	w.t.Helper()
	id := fmt.Sprint(edit.field, point)
	record := `{"a":1,"b":1,"lines":[{"qty":1}]}`
	var requests atomic.Int64
	var edited atomic.Bool
	hook := func(r *http.Request) {
		if requests.Add(1) == int64(point+1) && (c.blind == nil || !c.blind(r, edit)) {
			edited.Store(w.crm.edit(id+edit.suffix, fmt.Sprintf(`{%q:7}`, edit.field)))
		}
	}
	w.crm.onRequest(nil)
	if c.creates {
		w.Agent.Act(id+"-create", creating(id, fmt.Sprintf(`{"id":%q,%s`, id, record[1:])))
	} else {
		w.crm.add(id, record)
	}
	w.crm.onRequest(hook)

	w.try(id+"-first", updating(id, id, `{"a":2}`))
	w.try(id+"-second", updating(id, id, `{"a":3,"b":3}`))
	ended := w.undo(id)
	for _, h := range w.handoffs("task=" + id) {
		w.readHandoff(h.ID)
	}

	if !edited.Load() {
		w.wantUndone(id)
		return requests.Load() > int64(point)
	}
	c.judge(w, id, edit, ended)
	return true
}

func (c sweep) judge(w *world, id string, edit personsEdit, ended model.Task) {
	w.t.Helper()
	got := w.crm.latest(id + edit.suffix).fields
	if got[edit.field] != json.Number("7") {
		w.t.Fatalf("%s: the person's edit is lost: %v; %+v", id, got, ended.Items)
	}
	if ended.State != model.TaskStateCompensated {
		w.wantTask(id, model.TaskStatePartial)
		return
	}
	for _, name := range []string{"a", "b"} {
		if value := w.crm.latest(id).fields[name]; name != edit.field && value != json.Number("1") {
			w.t.Fatalf("%s: the task is compensated, but %s is %v", id, name, value)
		}
	}
}
