package simulation

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/wire"
)

// query answers a read, a lookup or a fence. Records are served as they were at asOf, and the one that is served is
// returned too. 204 is "not seen".
func (b *business) query(path string, now, asOf time.Time) (wire.Response, item) {
	kind, name, _ := strings.Cut(path[1:], "/")
	id := wire.WriteID(name)
	response, known := b.recall(id, now)
	switch {
	case kind == "records":
		i := b.at(wire.ObjectID(name), asOf)
		return i.response(), i
	case kind == "lines":
		i := b.at(wire.ObjectID(name), asOf)
		return i.linesResponse(), i
	case kind == "markers":
		if e := b.effectOf(id); e != nil && !e.at.After(asOf) {
			i := b.at(e.after.id, asOf)
			return i.response(), i
		}
	case known:
		return response, item{}
	case b.running[id]:
		return wire.Response{Status: http.StatusAccepted}, item{}
	case kind == "fences":
		b.keys[id] = memory{response: wire.Response{Status: http.StatusUnprocessableEntity}}
		return b.keys[id].response, item{}
	}
	return wire.Response{Status: http.StatusNoContent}, item{}
}

// at returns the record as it was then.
func (b *business) at(id wire.ObjectID, then time.Time) item {
	i := b.items[id]
	for _, e := range slices.Backward(b.log) {
		if !e.at.After(then) {
			break
		}
		if e.after.id == id {
			i = e.before
		}
	}
	return i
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

// since returns what happened to an effect's record after it, under any of its ids, the latest first.
func (b *business) since(first *effect) (later []*effect) {
	for _, e := range slices.Backward(b.log[first.after.seq:]) {
		if e.after.origin == first.after.origin {
			later = append(later, e)
		}
	}
	return later
}

// wrote reports that the effect was on that record, or on the one that it was created again from.
func (b *business) wrote(e *effect, id wire.ObjectID) bool {
	return id == e.after.id || b.items[id].origin == e.after.origin && b.items[id].seq > e.after.seq
}
