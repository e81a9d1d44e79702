package simulation

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"example.com/guard/internal/wire"
)

const (
	stock wire.SystemName = "stock"
	crm   wire.SystemName = "crm"
	pay   wire.SystemName = "pay"

	// refusedQty is the quantity that every system refuses.
	refusedQty = 13
	// firstVersion is that of a record which is older than the task.
	firstVersion = "v0"
)

var (
	systems = []wire.SystemName{stock, crm, pay}
	// remembers is how long each system knows the key of a request that it applied. Then its lookup forgets it too.
	remembers = map[wire.SystemName]time.Duration{stock: 30 * time.Second, pay: 24 * time.Hour}
)

// op is a kind of write.
type op string

const (
	opCreate  op = "create"
	opAmend   op = "amend"
	opNotify  op = "notify"
	opCancel  op = "cancel"
	opRestore op = "restore"
	opAdjust  op = "adjust"
	opRefund  op = "refund"
	opEdit    op = "edit"
)

// write is the body of a request that changes something. With no Version it is unconditional.
type write struct {
	Op      op            `json:"op"`
	ID      wire.WriteID  `json:"id"`
	Task    wire.TaskID   `json:"task"`
	Object  wire.ObjectID `json:"object"`
	Version string        `json:"version"`
	Qty     int           `json:"qty"`
	Undoes  wire.WriteID  `json:"undoes"`
	// Key is an idempotency key, which crm honours although its first connector sends none.
	Key string `json:"key"`
}

// dedupeWindow returns how long the system recognises a repeat of this very request.
func (w write) dedupeWindow(system wire.SystemName) time.Duration {
	if w.Key != "" {
		return 24 * time.Hour
	}
	return remembers[system]
}

// item is a business record.
type item struct {
	system    wire.SystemName
	id        wire.ObjectID
	version   string
	task      wire.TaskID
	qty, note int
	state     string
	// marker is the id of the last request that wrote it.
	marker wire.WriteID
}

func (i item) response() wire.Response {
	body := fmt.Appendf(nil, `{"id":"%s","task":"%s","qty":%d,"note":%d,"state":"%s","marker":"%s"}`, i.id, i.task, i.qty, i.note, i.state, i.marker)
	return wire.Response{Status: http.StatusOK, Header: http.Header{"Etag": {i.version}}, Body: body}
}

// effect is one line of the systems' own log.
type effect struct {
	write
	before, after item
}

type memory struct {
	response wire.Response
	// until is zero for a refusal, which is final.
	until time.Time
}

// business is the model of all three systems. It does what it is asked, and protects nothing by itself.
type business struct {
	items map[wire.ObjectID]item
	keys  map[wire.WriteID]memory
	log   []*effect
}

// oldRecord names the record that a system had before the task began.
func oldRecord(system wire.SystemName) wire.ObjectID { return wire.ObjectID(system + "-0") }

func newBusiness() business {
	b := business{items: map[wire.ObjectID]item{}, keys: map[wire.WriteID]memory{}}
	for _, system := range systems {
		b.items[oldRecord(system)] = item{system: system, id: oldRecord(system), version: firstVersion, task: "older", qty: 50, state: "active"}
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
	response, e := b.apply(system, w)
	switch window := w.dedupeWindow(system); {
	case window == 0:
	case e == nil:
		b.keys[w.ID] = memory{response: response}
	default:
		b.keys[w.ID] = memory{response, now.Add(window)}
	}
	return response, e
}

func (b *business) apply(system wire.SystemName, w write) (wire.Response, *effect) {
	before, exists := b.items[w.Object]
	after := before
	switch {
	case w.Qty == refusedQty:
		return wire.Response{Status: http.StatusUnprocessableEntity}, nil
	case w.Op == opCreate || w.Op == opNotify:
		after = item{system: system, id: wire.ObjectID(fmt.Sprintf("%s-%d", system, len(b.log)+1)), task: w.Task, qty: w.Qty, state: "active"}
	case !exists:
		return wire.Response{Status: http.StatusNotFound}, nil
	case w.Version != "" && w.Version != before.version:
		return wire.Response{Status: http.StatusPreconditionFailed}, nil
	case before.state != "active":
		return wire.Response{Status: http.StatusConflict}, nil
	case w.Op == opCancel || w.Op == opRefund:
		after.state = "cancelled"
	default:
		after.qty = w.Qty
	}
	after.marker = w.ID
	e := b.put(w, after)
	return e.after.response(), e
}

// put stores a record under a version that has never been used.
func (b *business) put(w write, after item) *effect {
	after.version = "v" + strconv.Itoa(len(b.log)+1)
	e := &effect{w, b.items[after.id], after}
	b.items[after.id], b.log = after, append(b.log, e)
	return e
}

// query answers a read, a lookup or a fence. 204 is "not seen".
func (b *business) query(path string, now time.Time) wire.Response {
	kind, name, _ := strings.Cut(path[1:], "/")
	id := wire.WriteID(name)
	response, known := b.recall(id, now)
	switch {
	case kind == "records":
		if i, ok := b.items[wire.ObjectID(name)]; ok {
			return i.response()
		}
		return wire.Response{Status: http.StatusNotFound}
	case kind == "markers":
		if e := b.effectOf(id); e != nil {
			return b.items[e.after.id].response()
		}
	case known:
		return response
	case kind == "fences":
		b.keys[id] = memory{response: wire.Response{Status: http.StatusUnprocessableEntity}}
		return b.keys[id].response
	}
	return wire.Response{Status: http.StatusNoContent}
}

// effectOf returns the first effect of the request, or nil.
func (b *business) effectOf(id wire.WriteID) *effect {
	for _, e := range b.log {
		if e.ID == id {
			return e
		}
	}
	return nil
}

// since returns what happened to an effect's record after it.
func (b *business) since(first *effect) (later []*effect) {
	for i := len(b.log) - 1; b.log[i] != first; i-- {
		if b.log[i].after.id == first.after.id {
			later = append(later, b.log[i])
		}
	}
	return later
}
