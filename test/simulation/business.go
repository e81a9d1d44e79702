package simulation

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"example.com/guard/internal/wire"
)

const (
	// refusedQty is the quantity that every system refuses.
	refusedQty = 13
	// firstVersion is that of a record which is older than the tasks.
	firstVersion = "v0"
)

// op is a kind of write.
type op string

const (
	opCreate op = "create"
	opAmend  op = "amend"
	opRemove op = "remove"
	opNotify op = "notify"

	opCancel   op = "cancel"
	opRestore  op = "restore"
	opRecreate op = "recreate"
	opAdjust   op = "adjust"
	opRefund   op = "refund"

	// opEdit is a change by a person or by the system itself.
	opEdit op = "edit"
)

// updates reports that it is a forward write to a record that was there.
func (o op) updates() bool { return o == opAmend || o == opRemove }

// restores reports that it is an undo which promises the record as it was.
func (o op) restores() bool { return o == opRestore || o == opRecreate }

// versioned reports that the system can check a version for such an undo.
func (o op) versioned() bool { return o != opRefund && o != opRecreate }

// write is the body of a request that changes something. With no Version it is unconditional.
type write struct {
	Op      op            `json:"op"`
	ID      wire.WriteID  `json:"-"`
	Task    wire.TaskID   `json:"task"`
	Object  wire.ObjectID `json:"object"`
	Version string        `json:"version"`
	Fields  patch         `json:"fields"`
	Undoes  wire.WriteID  `json:"undoes"`
	// Key is an idempotency key, which crm honours although its first connector sends none.
	Key string `json:"key"`
	// ignored are the fields that the system accepts and does not store.
	ignored fieldSet
}

func (w write) String() string {
	return fmt.Sprintf("%s: %s %s at %q {%v} %s", w.ID, w.Op, w.Object, w.Version, w.Fields, w.Undoes)
}

// dedupeWindow returns how long the system recognises a repeat of this very request.
func (w write) dedupeWindow(system wire.SystemName) time.Duration {
	if w.Key != "" {
		return 24 * time.Hour
	}
	return traitsOf[system].remembers
}

// effect is one line of the systems' own log.
type effect struct {
	write
	at            time.Time
	before, after item
}

type memory struct {
	response wire.Response
	// until is zero for a refusal, which is final.
	until time.Time
}

// business is the model of all the systems. It does what it is asked, and protects nothing by itself.
type business struct {
	items map[wire.ObjectID]item
	keys  map[wire.WriteID]memory
	// running holds the jobs that were accepted and have not ended.
	running map[wire.WriteID]bool
	log     []*effect
}

// oldRecord names the record that a system had before the tasks began.
func oldRecord(system wire.SystemName) wire.ObjectID { return wire.ObjectID(system + "-0") }

func newBusiness(first values) business {
	b := business{items: map[wire.ObjectID]item{}, keys: map[wire.WriteID]memory{}, running: map[wire.WriteID]bool{}}
	for _, system := range systems {
		i := item{system: system, id: oldRecord(system), origin: oldRecord(system), task: "older", values: first, state: active}
		if traitsOf[system].versioning != unversioned {
			i.version = firstVersion
		}
		b.items[i.id] = i
	}
	return b
}

func (b *business) recall(id wire.WriteID, now time.Time) (wire.Response, bool) {
	m, ok := b.keys[id]
	return m.response, ok && (m.until.IsZero() || now.Before(m.until))
}

// refused reports that the id can never take effect.
func (b *business) refused(id wire.WriteID) bool {
	m, ok := b.keys[id]
	return ok && m.until.IsZero()
}

// receive handles a write. The effect is nil if it changed nothing.
func (b *business) receive(system wire.SystemName, w write, now time.Time) (wire.Response, *effect) {
	if response, known := b.recall(w.ID, now); known {
		return response, nil
	}
	response, e := b.apply(system, w, now)
	switch window := w.dedupeWindow(system); {
	case window == 0:
	case e == nil:
		b.keys[w.ID] = memory{response: response}
	default:
		b.keys[w.ID] = memory{response, now.Add(window)}
	}
	return response, e
}

func (b *business) apply(system wire.SystemName, w write, now time.Time) (wire.Response, *effect) {
	before := b.items[w.Object]
	after, newID := before, wire.ObjectID(fmt.Sprintf("%s-%d", system, len(b.log)+1))
	switch {
	case w.Fields.to[qty] == refusedQty:
		return wire.Response{Status: http.StatusUnprocessableEntity}, nil
	case w.Op == opCreate || w.Op == opNotify:
		after = item{system: system, id: newID, origin: newID, task: w.Task, state: active}
	case w.Op == opRecreate && traitsOf[system].newIDs:
		after.id, after.values, after.state = newID, values{}, active
	case w.Op == opRecreate && before.exists():
		return wire.Response{Status: http.StatusPreconditionFailed}, nil
	case w.Op == opRecreate:
		after.values, after.state = values{}, active
	case !before.exists():
		return wire.Response{Status: http.StatusNotFound}, nil
	case w.Version != "" && w.Version != before.version:
		return wire.Response{Status: http.StatusPreconditionFailed}, nil
	case before.state != active:
		return wire.Response{Status: http.StatusConflict}, nil
	case w.Op == opCancel && system == erp && w.ignored != 0: // only its connector promises that a cancel is checked
	case w.Op == opCancel || w.Op == opRefund:
		after.state = cancelled
	case w.Op == opRemove:
		after.state = deleted
	}
	after.values, after.marker = patch{w.Fields.named &^ w.ignored, w.Fields.to}.onto(after.values), w.ID
	e := b.put(w, after, now)
	return e.answer(), e
}

// answer is what the system says of a write that it applied.
func (e *effect) answer() wire.Response {
	switch silent := traitsOf[e.after.system].silent; {
	case silent && !e.before.exists():
		return wire.Response{Status: http.StatusOK, Body: fmt.Appendf(nil, `{"id":"%s"}`, e.after.id)}
	case silent, e.Op == opRemove:
		return wire.Response{Status: http.StatusNoContent}
	}
	return e.after.response()
}

// put stores a record under its next version. A change to the lines alone leaves the version as it is.
func (b *business) put(w write, after item, now time.Time) *effect {
	before := b.items[after.id]
	after.seq = len(b.log) + 1
	if w.Op != opEdit || before.values.differences(after.values) != 1<<lines {
		after.modified = after.seq
		switch traitsOf[after.system].versioning {
		case exact:
			after.version = "v" + strconv.Itoa(after.seq)
		case coarse:
			after.version = "t" + strconv.Itoa(int(now.Sub(epoch).Seconds()))
		case unversioned:
		}
	}
	e := &effect{w, now, before, after}
	b.items[after.id], b.log = after, append(b.log, e)
	return e
}
