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

// stub answers as the sample inventory does, and stores nothing: a reservation's id holds its fields.
// It counts its effects, so that a run can check that the work was done. Like the load, it does without an
// HTTP server, so that it takes little from the cores that it shares.
type stub struct{ reserved, cancelled atomic.Int64 }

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
	for in := bufio.NewReader(conn); ; {
		r, err := http.ReadRequest(in)
		if err != nil {
			return
		}
		body, _ := io.ReadAll(r.Body) // a cut connection shows in the next read
		status, version, record := s.answer(r, body)
		fmt.Fprintf(conn, "HTTP/1.1 %d %s\r\nContent-Type: application/json\r\nETag: %s\r\nContent-Length: %d\r\n\r\n%s",
			status, http.StatusText(status), version, len(record), record)
	}
}

type reservation struct {
	ID    string `json:"id"`
	Task  string `json:"task"`
	Qty   int    `json:"qty"`
	State string `json:"state"`
}

func (s *stub) answer(r *http.Request, body []byte) (status int, version, record string) {
	const first, second = `"1"`, `"2"`
	id := strings.TrimPrefix(r.URL.Path, "/teaching/reservations/")
	var in reservation
	switch {
	case r.Method == http.MethodGet && strings.HasPrefix(id, strconv.Itoa(edited)+"_"):
		return http.StatusOK, second, show(id, "reserved")
	case r.Method == http.MethodGet:
		return http.StatusOK, first, show(id, "reserved")
	case r.Method == http.MethodPatch && r.Header.Get("If-Match") != first:
		return http.StatusPreconditionFailed, first, ""
	case r.Method == http.MethodPatch:
		s.cancelled.Add(1)
		return http.StatusOK, second, show(id, "cancelled")
	case json.Unmarshal(body, &in) != nil || in.Qty > inStock:
		return http.StatusUnprocessableEntity, first, ""
	default:
		s.reserved.Add(1)
		return http.StatusCreated, first, show(strconv.Itoa(in.Qty)+"_"+in.Task, "reserved")
	}
}

func show(id, state string) string {
	qty, task, _ := strings.Cut(id, "_")
	return `{"id":"` + id + `","task":"` + task + `","qty":` + qty + `,"note":"","state":"` + state + `"}`
}
