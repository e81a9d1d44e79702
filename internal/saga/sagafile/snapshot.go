package sagafile

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// storedSaga is stored with every running saga, so later releases must still read it. It leaves out the description and
// the input schema, which matter only before the start.
type storedSaga struct {
	Name      string        `json:"saga"`
	Deadline  time.Duration `json:"deadline,omitempty"`
	OnFailure OnFailure     `json:"on_failure"`
	Steps     []*storedStep `json:"steps"`
}

type storedStep struct {
	Name      string           `json:"name"`
	Type      wire.ActionType  `json:"type"`
	Input     json.RawMessage  `json:"input"`
	Timeout   time.Duration    `json:"timeout,omitempty"`
	Retry     *connector.Retry `json:"retry,omitempty"`
	Otherwise *storedStep      `json:"otherwise,omitempty"`
}

func snapshot(d *Definition) json.RawMessage {
	f := storedSaga{Name: d.Name, Deadline: d.Deadline, OnFailure: d.OnFailure}
	for _, step := range d.Steps {
		f.Steps = append(f.Steps, storeStep(step))
	}
	return jsonvalue.Must(f)
}

func storeStep(s *Step) *storedStep {
	if s == nil {
		return nil
	}
	return &storedStep{s.Name, s.Type, s.source, s.Timeout, s.Retry, storeStep(s.Otherwise)}
}

var restored, _ = lru.New[string, *Definition](256) // It fails only for a size below one.

// Restore returns the definition that a saga started with, whatever the files and the environment
// say now. It has no description and no input schema.
func Restore(snapshot json.RawMessage) (*Definition, error) {
	key := string(snapshot)
	if d, ok := restored.Get(key); ok {
		return d, nil
	}
	var f storedSaga
	if err := json.Unmarshal(snapshot, &f); err != nil {
		return nil, fmt.Errorf("not a saga snapshot: %w", err)
	}
	if len(f.Steps) == 0 {
		return nil, errors.New("the saga snapshot has no steps")
	}
	d := &Definition{Name: f.Name, Deadline: f.Deadline, OnFailure: f.OnFailure, Snapshot: json.RawMessage(key)}
	for _, stored := range f.Steps {
		step, err := restoreStep(stored)
		if err != nil {
			return nil, fmt.Errorf("the snapshot of saga %s: %w", f.Name, err)
		}
		d.Steps = append(d.Steps, step)
	}
	restored.Add(key, d)
	return d, nil
}

func restoreStep(f *storedStep) (*Step, error) {
	if f == nil {
		return nil, errors.New("a step is empty")
	}
	input, err := yamlfile.FromJSON(f.Name, f.Input) // its variables were expanded before the snapshot was taken
	if err != nil {
		return nil, fmt.Errorf("the input of step %s: %w", f.Name, err)
	}
	step := &Step{Name: f.Name, Type: f.Type, Timeout: f.Timeout, Retry: f.Retry}
	if err = step.compile(input); err == nil && f.Otherwise != nil {
		step.Otherwise, err = restoreStep(f.Otherwise)
	}
	return step, err
}
