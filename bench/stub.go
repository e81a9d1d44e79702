package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
)

// The stub refuses a reservation of more than inStock, and shows one of edited as changed by a person.
const (
	inStock = 100
	edited  = 13
)

// The stub's two collections behave alike. An order is a reservation with the further fields of a CRM's record.
const (
	reservationsPath = "/teaching/reservations"
	ordersPath       = "/crm/orders"
)

// stub answers as the sample inventory does, and stores nothing: a reservation's id holds its fields.
// It counts its calls and effects, so that a run can check that the work was done. Like the load, it does without an
// HTTP server, so that it takes little from the cores that it shares.
type stub struct{ calls, reserved, cancelled atomic.Int64 }

// effects is what the stub has counted.
type effects struct{ calls, reserved, cancelled int64 }

func (s *stub) effects() effects {
	return effects{s.calls.Load(), s.reserved.Load(), s.cancelled.Load()}
}

func (e effects) plus(n int64, each effects) effects {
	return effects{e.calls + n*each.calls, e.reserved + n*each.reserved, e.cancelled + n*each.cancelled}
}

func (s *stub) serve(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go s.serveConn(conn)
	}
}

func (s *stub) serveConn(conn net.Conn) {
	defer conn.Close()
	var record, out []byte
	for in := bufio.NewReader(conn); ; {
		r, err := http.ReadRequest(in)
		if err != nil {
			return
		}
		body, _ := io.ReadAll(r.Body) // a cut connection shows in the next read
		status, now := s.answer(r, body)
		record = now.appendTo(record[:0], strings.HasPrefix(r.URL.Path, ordersPath))
		out = fmt.Appendf(out[:0], "HTTP/1.1 %d %s\r\nContent-Type: application/json\r\nETag: \"%d\"\r\nContent-Length: %d\r\n\r\n%s",
			status, http.StatusText(status), now.version, len(record), record)
		_, _ = conn.Write(out)
	}
}

// reservation is what an answer shows. Without an id it shows nothing.
type reservation struct {
	id, state string
	version   int
}

func (s *stub) answer(r *http.Request, body []byte) (status int, now reservation) {
	s.calls.Add(1)
	id := r.URL.Path[strings.LastIndexByte(r.URL.Path, '/')+1:]
	var in struct {
		Task string `json:"task"`
		Qty  int    `json:"qty"`
	}
	switch {
	case r.Method == http.MethodGet && strings.HasPrefix(id, strconv.Itoa(edited)+"_"):
		return http.StatusOK, reservation{id, "reserved", 2}
	case r.Method == http.MethodGet:
		return http.StatusOK, reservation{id, "reserved", 1}
	case r.Method == http.MethodPatch && r.Header.Get("If-Match") != `"1"`:
		return http.StatusPreconditionFailed, reservation{version: 1}
	case r.Method == http.MethodPatch:
		s.cancelled.Add(1)
		return http.StatusOK, reservation{id, "cancelled", 2}
	case json.Unmarshal(body, &in) != nil || in.Qty > inStock:
		return http.StatusUnprocessableEntity, reservation{version: 1}
	default:
		s.reserved.Add(1)
		return http.StatusCreated, reservation{strconv.Itoa(in.Qty) + "_" + in.Task, "reserved", 1}
	}
}

func (r reservation) appendTo(out []byte, asOrder bool) []byte {
	if r.id == "" {
		return out
	}
	qty, task, _ := strings.Cut(r.id, "_")
	out = fmt.Appendf(out, `{"id":"%s","task":"%s","qty":%s,"note":"","state":"%s"`, r.id, task, qty, r.state)
	if asOrder {
		out = appendFurtherFields(fmt.Appendf(out, `,"modified_at":"2026-03-04T05:06:%02dZ"`, r.version), r.id)
	}
	return append(out, '}')
}
