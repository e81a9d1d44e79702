package delivery

import (
	"encoding/json"
	"slices"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/mask"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// What a system redacts is held only while a write may need it: under the data key, or with none in the memory of the replica
// that took it. A write's Holder says which.

// WithInput returns a write that is not in a task yet with its input.
func WithInput(v task.View, w task.Write, system *connector.System, input json.RawMessage) task.Write {
	if w.SetValues(func(values *task.Values) { values.Input, w.Redacted = system.Redact(input) }); w.Redacted {
		w.Fingerprints = system.Fingerprints(v.Env.Keys, v.Task.Tenant, v.Task.ID, input)
		w = holding(v, w, task.Unredacted{Input: input})
	}
	return w
}

func placeOf(v task.View, w *task.Write) string {
	return "write\n" + string(v.Task.Tenant) + "\n" + string(w.ID)
}

// holding returns the write with its redacted values held.
func holding(v task.View, w task.Write, u task.Unredacted) task.Write {
	if w.Holder, w.Unredacted = v.Env.Holders()[0], &u; v.Env.Keys.HasKey() {
		w.Unredacted = nil
		w.SetValues(func(values *task.Values) { values.Encrypted = v.Env.Keys.Encrypt(jsonvalue.Must(u), placeOf(v, &w)) })
	}
	return w
}

// unredacted returns nil unless the write has redacted values, and this replica can have them.
func unredacted(v task.View, w *task.Write) (u *task.Unredacted) {
	if w.Unredacted != nil || w.Holder == "" {
		return w.Unredacted
	}
	plain, err := v.Env.Keys.Decrypt(w.Values().Encrypted, placeOf(v, w))
	if err != nil || json.Unmarshal(plain, &u) != nil {
		return nil
	}
	return u
}

// inputElsewhere holds while another replica may have the write's redacted input. One that leaves due work for a whole
// lease counts as gone.
func inputElsewhere(t *transition) (string, bool) {
	w := t.write
	return "", w.Holder != "" && !slices.Contains(t.Env.Holders(), w.Holder) && t.Env.Now.Before(w.Due.Add(t.Env.Settings.Lease))
}

func inputLost(w *task.Write) string {
	switch {
	case w.Holder == "":
		return "Its redacted input is no longer kept, so it needs a new write."
	case w.Values().Encrypted != nil:
		return "Its redacted input cannot be decrypted with the data key of any running replica."
	}
	return "Its redacted input is never stored without a data key, and the process that held it is gone."
}

// DropInputs lets go of the redacted input of each write that the transaction has settled for good, and reports whether
// there was any. An open handoff keeps it for a redrive, and a watch for its lookups.
func DropInputs(tx *task.Tx) (dropped bool) {
	drop := func(w *task.Write) {
		if w != nil && w.Holder != "" && !w.State().Live() && w.Due.IsZero() && tx.Task.OpenHandoff(w) == nil {
			tx.UpdateWrite(w, func(w *task.Write) {
				w.Holder, w.Unredacted = "", nil
				w.SetValues(func(v *task.Values) { v.Encrypted = nil })
			})
			dropped = true
		}
	}
	for _, w := range tx.Changes().Writes {
		drop(w)
	}
	for _, h := range tx.Changes().Handoffs {
		drop(tx.Task.Writes[h.Write])
	}
	return dropped
}

// fingerprints returns those of the redacted values that the task has sent to the write's record, the write's own first.
func fingerprints(v task.View, w *task.Write) []wire.Fingerprint {
	const most = 256
	action := v.Task.ActionOf(w)
	prints := w.Fingerprints
	if action == nil {
		return prints
	}
	if action != w && action.Fingerprints != nil {
		prints = slices.Concat(prints, action.Fingerprints)
	}
	if v.Task.Tally.Redacted == 0 {
		return prints
	}
	for _, other := range slices.Backward(v.Task.ActionsOn(action.Record())) {
		if len(prints) >= most {
			break
		}
		if other != action && other.Fingerprints != nil {
			prints = slices.Concat(prints, other.Fingerprints)
		}
	}
	return prints
}

// withAnswered returns a write's fingerprints with the new ones of an answer, as far as there is room.
func withAnswered(prints, answered []wire.Fingerprint) []wire.Fingerprint {
	for _, p := range answered {
		if len(prints) < 2*mask.MaxPrints && !slices.ContainsFunc(prints, func(known wire.Fingerprint) bool { return known.Digest == p.Digest }) {
			prints = append(slices.Clip(prints), p)
		}
	}
	return prints
}

// setBy returns the fields that a write's action always sets, if its system redacts.
func setBy(v task.View, w *task.Write) []string {
	if def, ok := v.Env.Connectors.Action(v.Task.Tenant, w.Type); ok && def.System.HasRedactions() {
		return def.Sets
	}
	return nil
}

// withoutQuotes clears a reason of redacted values, which the failure of an expression may repeat.
func (t *transition) withoutQuotes(reason string) string {
	if !t.write.Redacted || t.op == nil || reason == "" {
		return reason
	}
	return t.op.System.Quotes(t.Env.Keys, Vars(t.View, t.write)).Error.Text(reason)
}
