package records

import (
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/platform/jsonvalue"
)

type fields = map[string]any

type versioning int

const (
	counted versioning = iota // a number that never repeats
	coarse                    // the time in whole seconds, which pass only on system.tick
	hashed                    // a digest of the content
	unversioned
)

// answering is what a write is answered with.
type answering int

const (
	withRecord  answering = iota
	withVersion           // 204 and an ETag
	withID                // 200, an ETag and a body that has only the id
	withNothing           // 204
	withNull              // 200 and the body null
)

// traits are the ways in which the system differs from a plain REST one. Updates are JSON merge patches.
type traits struct {
	versions versioning
	answers  answering
	// omitsEmpty leaves false, 0 and "" out of answers.
	omitsEmpty bool
	// stamps adds a modified_at that changes with every write.
	stamps bool
	// lazy keeps the version when a write changes nothing.
	lazy bool
	// newIDs ignores the id that a create asks for.
	newIDs bool
	// ignores are the fields that a request cannot write. It is accepted all the same.
	ignores []string
	// derive changes a record as it is stored.
	derive func(fields)
	// jobs answers writes with 202, and applies them on system.finishJobs.
	jobs bool
	// encode changes an answer's bytes and headers.
	encode func(http.Header, []byte) []byte
	// routes replace the plain REST ones.
	routes func(*system, *http.ServeMux)
}

// revision is one state of a record. Its fields are nil once the record is deleted.
type revision struct {
	id      string
	number  int
	version string
	fields  fields
}

// system is a business system. A record whose `parent` names another is one of that record's lines: it has a version
// of its own, and is deleted with its parent.
type system struct {
	faults.Gates
	t *testing.T

	mu sync.Mutex
	traits
	log             []revision
	created, second int
	// Reads see only the first visible revisions, for staleReads more reads.
	visible, staleReads int
	answered            map[string]answer
	queued              []*job
	// arriving runs before each request, without the lock.
	arriving func(*http.Request)
}

// find returns a record's latest state among the revisions.
func find(log []revision, id string) (revision, bool) {
	for _, r := range slices.Backward(log) {
		if r.id == id {
			return r, r.fields != nil
		}
	}
	return revision{}, false
}

// children returns the records that have the parent, by id.
func children(log []revision, parent string) (found []revision) {
	latest := map[string]revision{}
	for _, r := range log {
		latest[r.id] = r
	}
	for _, id := range slices.Sorted(maps.Keys(latest)) {
		if latest[id].fields["parent"] == parent {
			found = append(found, latest[id])
		}
	}
	return found
}

// readable returns the revisions that the next read sees.
func (s *system) readable() []revision {
	if s.staleReads == 0 {
		return s.log
	}
	s.staleReads--
	return s.log[:s.visible]
}

func (s *system) store(id string, f fields) revision {
	if s.derive != nil && f != nil {
		s.derive(f)
	}
	if old, ok := find(s.log, id); ok && s.lazy && reflect.DeepEqual(old.fields, f) {
		return old
	}
	r := revision{id: id, number: len(s.log) + 1, fields: f}
	switch s.versions {
	case counted:
		r.version = fmt.Sprint("v", r.number)
	case coarse:
		r.version = fmt.Sprint("t", s.second)
	case hashed:
		r.version = jsonvalue.Digest(f)
	}
	s.log = append(s.log, r)
	return r
}

// insert stores a new record, and a line for each item of its `lines`.
func (s *system) insert(id string, f fields) revision {
	if id == "" {
		s.created++
		id = fmt.Sprint("N", s.created)
	}
	lines, _ := f["lines"].([]any)
	for i, line := range lines {
		s.store(fmt.Sprint(id, "-", i+1), merged(line.(fields), fields{"parent": id, "id": nil, "modified_at": nil}))
	}
	return s.store(id, merged(nil, merged(f, fields{"lines": nil}))) // the outer merge drops nulls
}

func (s *system) erase(id string) revision {
	for _, line := range children(s.log, id) {
		s.store(line.id, nil)
	}
	return s.store(id, nil)
}

// writable drops what a request cannot set.
func (s *system) writable(patch fields) fields {
	patch = maps.Clone(patch)
	for _, name := range append([]string{"id", "modified_at"}, s.ignores...) {
		delete(patch, name)
	}
	return patch
}

// merged applies a JSON merge patch to a copy.
func merged(base, patch fields) fields {
	out := fields{}
	maps.Copy(out, base)
	for name, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(out, name)
		case fields:
			inner, _ := out[name].(fields)
			out[name] = merged(inner, value)
		default:
			out[name] = value
		}
	}
	return out
}

func parse(text string) fields {
	value, err := jsonvalue.Decode([]byte(text))
	if err != nil {
		panic(fmt.Sprintf("%v: %s", err, text))
	}
	return value.(fields)
}
