package records

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"example.com/guard/internal/platform/jsonvalue"
)

// answer is a reply before it is encoded. A nil body is an empty one.
type answer struct {
	status int
	header map[string]string
	body   any
}

// job is a write that was accepted. Its result is empty while it runs.
type job struct {
	apply  func() answer
	result answer
}

func (s *system) handler() http.Handler {
	mux := http.NewServeMux()
	if s.routes == nil {
		s.routes = restRoutes
	}
	s.routes(s, mux)
	return s.Wrap(mux)
}

// route serves a pattern under the system's lock.
func (s *system) route(mux *http.ServeMux, pattern string, serve func(*http.Request) answer) {
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		arriving := s.arriving
		s.mu.Unlock()
		if arriving != nil {
			arriving(r)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		a := serve(r)
		for name, value := range a.header {
			w.Header().Set(name, value)
		}
		var body []byte
		if a.body != nil {
			w.Header().Set("Content-Type", "application/json")
			if body = jsonvalue.Must(a.body); s.encode != nil {
				body = s.encode(w.Header(), body)
			}
		}
		w.WriteHeader(a.status)
		_, _ = w.Write(body) // into the gates' recorder
	})
}

// notePrefix keeps notes apart in the log. They are a second kind of record, whose ids may equal those of the first.
const notePrefix = "note "

func restRoutes(s *system, mux *http.ServeMux) {
	for path, prefix := range map[string]string{"/records": "", "/notes": notePrefix} {
		s.route(mux, "GET "+path+"/{id}", func(r *http.Request) answer { return s.read(prefix + r.PathValue("id")) })
		s.route(mux, "PATCH "+path+"/{id}", s.write(func(r *http.Request, patch fields) answer {
			return s.change(r, prefix+r.PathValue("id"), func(old revision) revision { return s.store(old.id, merged(old.fields, s.writable(patch))) })
		}))
	}
	s.route(mux, "DELETE /records/{id}", s.write(func(r *http.Request, _ fields) answer {
		return s.change(r, r.PathValue("id"), func(old revision) revision { return s.erase(old.id) })
	}))
	s.route(mux, "POST /records", s.write(s.create))
	s.route(mux, "GET /records/{id}/lines", func(r *http.Request) answer {
		lines := []fields{}
		for _, line := range children(s.readable(), r.PathValue("id")) {
			lines = append(lines, s.view(line))
		}
		return answer{status: http.StatusOK, body: lines}
	})
	s.route(mux, "GET /requests/{key}", func(r *http.Request) answer {
		if first, ok := s.answered[r.PathValue("key")]; ok {
			return first
		}
		return answer{status: http.StatusNotFound}
	})
	s.route(mux, "GET /jobs/{number}", func(r *http.Request) answer {
		number, _ := strconv.Atoi(r.PathValue("number"))
		if result := s.queued[number].result; result.status != 0 {
			return result
		}
		return answer{status: http.StatusAccepted, body: fields{"state": "running"}}
	})
}

func bodyOf(r *http.Request) fields {
	text, _ := io.ReadAll(r.Body) // the gates have it in memory
	if len(text) == 0 {
		return nil
	}
	return parse(string(text))
}

// write gives a repeated key its first answer, and queues the work if the system uses jobs.
func (s *system) write(apply func(*http.Request, fields) answer) func(*http.Request) answer {
	return func(r *http.Request) answer {
		key, body := r.Header.Get("Idempotency-Key"), bodyOf(r)
		a, repeated := s.answered[key]
		switch {
		case repeated:
			return a
		case s.jobs:
			a = answer{status: http.StatusAccepted, header: map[string]string{"Location": fmt.Sprint("/jobs/", len(s.queued))}}
			s.queued = append(s.queued, &job{apply: func() answer { return apply(r, body) }})
		default:
			a = apply(r, body)
		}
		if key != "" {
			s.answered[key] = a
		}
		return a
	}
}

func (s *system) read(id string) answer {
	if r, ok := find(s.readable(), id); ok {
		return answer{http.StatusOK, etag(r), s.view(r)}
	}
	return answer{status: http.StatusNotFound}
}

func (s *system) create(_ *http.Request, body fields) answer {
	id, _ := body["id"].(string)
	if s.newIDs {
		id = ""
	}
	if _, taken := find(s.log, id); taken {
		return answer{status: http.StatusPreconditionFailed}
	}
	r := s.insert(id, s.writable(body))
	switch s.answers {
	case withRecord:
		return answer{http.StatusCreated, etag(r), s.view(r)}
	case withVersion, withID:
		return answer{http.StatusCreated, etag(r), fields{"id": r.id}}
	default:
		return answer{http.StatusCreated, nil, fields{"id": r.id}}
	}
}

// change applies a write to a record that exists, if it has the version that the request names.
func (s *system) change(r *http.Request, id string, apply func(revision) revision) answer {
	old, ok := find(s.log, id)
	if !ok {
		return answer{status: http.StatusNotFound}
	}
	if tag := r.Header.Get("If-Match"); tag != "" && tag != etag(old)["ETag"] {
		return answer{status: http.StatusPreconditionFailed}
	}
	switch now := apply(old); {
	case now.fields == nil || s.answers == withNothing:
		return answer{status: http.StatusNoContent}
	case s.answers == withNull:
		return answer{status: http.StatusOK, body: json.RawMessage("null")}
	case s.answers == withVersion:
		return answer{status: http.StatusNoContent, header: etag(now)}
	case s.answers == withID:
		return answer{http.StatusOK, etag(now), fields{"id": r.PathValue("id")}}
	default:
		return answer{http.StatusOK, etag(now), s.view(now)}
	}
}

func etag(r revision) map[string]string {
	if r.version == "" {
		return nil
	}
	return map[string]string{"ETag": strconv.Quote(r.version)}
}

// view is a record as answers show it.
func (s *system) view(r revision) fields {
	out := merged(r.fields, fields{"id": strings.TrimPrefix(r.id, notePrefix)})
	if s.stamps {
		out["modified_at"] = r.number
	}
	if s.omitsEmpty {
		maps.DeleteFunc(out, func(_ string, v any) bool { return v == false || v == "" || v == json.Number("0") })
	}
	return out
}
