package task

import (
	"errors"
	"fmt"
)

// Check returns why rows that were just loaded do not make a whole task. No rule may run on one that is not.
func (t *Task) Check() error {
	if t.Revision > 0 && !t.Exists() {
		return errors.New("its own row has no state")
	}
	for _, w := range t.Writes {
		switch err := w.Check(); {
		case err != nil:
			return err
		case w.Seq > len(t.Writes):
			return fmt.Errorf("a write from before %q is missing", w.ID)
		case w.Intent != nil && t.Action(w.Intent.Action) == nil:
			return fmt.Errorf("the action of intent %q is missing", w.ID)
		}
	}
	for _, h := range t.Handoffs {
		if h.ID == "" || h.Write != "" && t.Writes[h.Write] == nil {
			return fmt.Errorf("the write of handoff %q is missing", h.ID)
		}
	}
	if t.Saga != nil && t.Action(t.Saga.Current) == nil {
		return errors.New("the current step of its saga is missing")
	}
	return nil
}

// Check does the same for one write.
func (w *Write) Check() error {
	switch {
	case (w.Action == nil) == (w.Intent == nil):
		return fmt.Errorf("write %q is neither an action nor an intent", w.ID)
	case w.Action != nil && w.State() == Succeeded && w.Evidence == nil:
		return fmt.Errorf("the evidence of action %q is missing", w.ID)
	}
	return nil
}
