package simulation

import (
	"fmt"
	"net/http"
	"strconv"

	"example.com/guard/internal/wire"
)

// field is one value of a record.
type field int

const (
	qty      field = iota
	note           // only people write it
	discount       // left out of the record while it is 0
	city           // text, nested in `ship`
	floor          // nested in `ship`; only people write it
	score          // only the background job writes it
	lines          // the part, which has a read of its own
	fieldCount
)

var fieldNames = [fieldCount]string{"qty", "note", "discount", "ship.city", "ship.floor", "score", "lines"}

func (f field) String() string { return fieldNames[f] }

// Two values of city: one that the system serves in an encoding which it does not declare, and what is left of any text
// that has been through a wrong decoder.
const (
	illegible = -1
	garbage   = -2
)

type (
	values   [fieldCount]int
	fieldSet uint
)

func (s fieldSet) has(f field) bool { return s&(1<<f) != 0 }

// differences returns the fields in which the two differ.
func (v values) differences(other values) (s fieldSet) {
	for f := range fieldCount {
		if v[f] != other[f] {
			s |= 1 << f
		}
	}
	return s
}

// state is where a record is in its life. It is empty for one that was never created.
type state string

const (
	active    state = "active"
	cancelled state = "cancelled"
	deleted   state = "deleted"
)

// item is a business record at one moment.
type item struct {
	system wire.SystemName
	// origin is the id that the record was first created under.
	id, origin wire.ObjectID
	version    string
	// seq is the place in the log of the effect that left it so, counted from 1.
	seq    int
	task   wire.TaskID
	values values
	state  state
	// marker and modified are stamps: the id of the last request that wrote it, and a number that every write changes.
	marker   wire.WriteID
	modified int
}

func (i item) exists() bool { return i.state != "" && i.state != deleted }

func (i item) String() string {
	return fmt.Sprintf("%s at %q, %s, %v", i.id, i.version, i.state, patch{1<<fieldCount - 1, i.values})
}

func (i item) response() wire.Response {
	if !i.exists() {
		return wire.Response{Status: http.StatusNotFound}
	}
	v := i.values
	body := fmt.Appendf(nil, `{"id":"%s","task":"%s","qty":%d,"note":%d,"ship":{"city":"%s","floor":%d},"score":%d,"state":"%s","marker":"%s","modified":%d`,
		i.id, i.task, v[qty], v[note], cityName(v[city]), v[floor], v[score], i.state, i.marker, i.modified)
	if v[discount] != 0 {
		body = fmt.Appendf(body, `,"discount":%d`, v[discount])
	}
	response := wire.Response{Status: http.StatusOK, Body: append(body, '}')}
	if i.version != "" {
		response.Header = http.Header{"Etag": {i.version}}
	}
	return response
}

func (i item) linesResponse() wire.Response {
	if !i.exists() {
		return wire.Response{Status: http.StatusNotFound}
	}
	if i.values[lines] == 0 {
		return wire.Response{Status: http.StatusOK, Body: []byte("[]")}
	}
	return wire.Response{Status: http.StatusOK, Body: fmt.Appendf(nil, `[{"count":%d,"modified":%d}]`, i.values[lines], i.modified)}
}

func cityName(n int) string {
	if n == illegible {
		return "K\xf6ln"
	}
	return strconv.Itoa(n)
}
