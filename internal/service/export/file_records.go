package export

import (
	"encoding/json"
	"fmt"

	"example.com/guard/internal/access"
	"example.com/guard/internal/seal"
	"example.com/guard/internal/service"
	"example.com/guard/internal/service/sealer"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// Events gives the lines of kind Event.
func (f *File) Events(each func(*seal.Record) error) error {
	return f.lines(func(kind Kind, data []byte) error {
		if kind != Event {
			return nil
		}
		var shown model.Event
		exact := exactly(data, &shown)
		at, err := service.ParsePosition(shown.ID)
		if err != nil || shown.ID == "" {
			return fmt.Errorf("an event was changed or inserted: %q is no event's id", shown.ID)
		}
		e := store.Entry{Position: at, Task: wire.TaskID(shown.Task), Event: task.Event{
			Type: task.EventType(shown.Type), System: wire.SystemName(shown.System), Actor: access.Subject(shown.Actor), At: shown.At,
			Action: wire.WriteID(shown.Action), Intent: wire.WriteID(shown.Intent), Handoff: task.HandoffID(shown.Handoff),
			Attempt: shown.Attempt, Outcome: shown.Outcome, Reason: shown.Reason,
		}}
		for _, id := range shown.Tasks {
			e.Tasks = append(e.Tasks, wire.TaskID(id))
		}
		r := sealer.EventRecord(&e)
		if !exact {
			r = seal.Damaged(r.Name)
		}
		return each(&r)
	})
}

// heldReader reads evidence and decisions. A handoff's line repeats its action's evidence, and a task's line repeats
// decisions, so it checks those copies too.
type heldReader struct {
	each func(*seal.Record) error
	// The rest is about the lines since the last of kind Task.
	task      wire.TaskID
	evidence  map[seal.Name]seal.Digest
	decisions map[seal.Digest]bool
	repeated  []seal.Digest
}

// Held gives the evidence in the lines of kind Action, and the decisions in those of kind Handoff.
func (f *File) Held(each func(*seal.Record) error) error {
	r := &heldReader{each: each, evidence: map[seal.Name]seal.Digest{}, decisions: map[seal.Digest]bool{}}
	read := map[Kind]func(object) error{Task: r.readTask, Action: r.readAction, Handoff: r.readHandoff}
	if err := f.lines(func(kind Kind, data []byte) error {
		if read[kind] == nil {
			return nil
		}
		line, err := members(data)
		if err != nil {
			return err
		}
		return read[kind](line)
	}); err != nil {
		return err
	}
	return r.endTask()
}

func digestOf(text []byte) seal.Digest { return seal.Text(compact(text)).Digest() }

func (r *heldReader) endTask() error {
	for _, decision := range r.repeated {
		if !r.decisions[decision] {
			return r.each(new(seal.Damaged(seal.Name{Kind: seal.Decision, Task: r.task})))
		}
	}
	return nil
}

func (r *heldReader) readTask(line object) error {
	if err := r.endTask(); err != nil {
		return err
	}
	clear(r.evidence)
	clear(r.decisions)
	r.task, r.repeated = wire.TaskID(line.text("id")), nil
	var items []json.RawMessage
	if text := line["items"]; text != nil && json.Unmarshal(text, &items) != nil {
		return errNotALine
	}
	for _, text := range items {
		item, err := members(text)
		if err != nil {
			return err
		}
		if decision := item["resolution"]; decision != nil {
			r.repeated = append(r.repeated, digestOf(decision))
		}
	}
	return nil
}

func evidenceName(action object) seal.Name {
	return seal.Name{Kind: seal.Evidence, Task: wire.TaskID(action.text("task")), ID: action.text("id")}
}

func (r *heldReader) readAction(line object) error {
	name, text := evidenceName(line), line["evidence"]
	if r.evidence[name] = digestOf(text); text == nil {
		return nil
	}
	var e model.Evidence
	if !exactly(text, &e) {
		return r.each(new(seal.Damaged(name)))
	}
	return r.each(new(sealer.ShownEvidence(name.Task, name.ID, &e)))
}

func (r *heldReader) readHandoff(line object) error {
	if text := line["action"]; text != nil {
		action, err := members(text)
		if err != nil {
			return err
		}
		if name := evidenceName(action); r.evidence[name] != digestOf(action["evidence"]) {
			if err := r.each(new(seal.Damaged(name))); err != nil {
				return err
			}
		}
	}
	text := line["resolution"]
	if text == nil {
		return nil
	}
	r.decisions[digestOf(text)] = true
	var shown model.Resolution
	var decision *task.Resolution
	if exactly(text, &shown) {
		decision = &task.Resolution{
			Decision: task.Decision(shown.Decision), Reason: shown.Reason, Reference: shown.Reference, Remaining: task.Remaining(shown.Remaining),
			Intent: wire.WriteID(shown.Intent), By: access.Subject(shown.By), At: shown.At,
		}
	}
	return r.each(new(sealer.DecisionRecord(wire.TaskID(line.text("task")), line.text("id"), decision)))
}
