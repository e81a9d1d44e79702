package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"time"
)

// conn is one client. It writes requests by hand, because the load shares its cores with what it measures.
type conn struct {
	net.Conn
	in    *bufio.Reader
	token string
	sagas route
	text  bytes.Buffer
}

// withConn runs use on a new connection.
func (s *server) withConn(ctx context.Context, use func(*conn) error) error {
	raw, err := new(net.Dialer).DialContext(ctx, "tcp", s.address)
	if err != nil {
		return err
	}
	defer raw.Close()
	return use(&conn{Conn: raw, in: bufio.NewReader(raw), token: s.token, sagas: s.sagas})
}

// do makes one request, whose answer must have the status and hold the text.
func (c *conn) do(method, path, key, body string, status int, text string) error {
	c.text.Reset()
	fmt.Fprintf(&c.text, "%s %s HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer %s\r\nIdempotency-Key: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		method, path, c.token, key, len(body), body)
	_ = c.SetDeadline(time.Now().Add(time.Minute))
	if _, err := c.text.WriteTo(c.Conn); err != nil {
		return err
	}
	resp, err := http.ReadResponse(c.in, nil)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if _, err := c.text.ReadFrom(resp.Body); err != nil {
		return err
	}
	if resp.StatusCode != status || !bytes.Contains(c.text.Bytes(), []byte(text)) {
		return fmt.Errorf("%s %s: wanted %d with %s, got %d: %.500s", method, path, status, text, resp.StatusCode, c.text.Bytes())
	}
	return nil
}

func (c *conn) post(path, key, body, state string) error {
	return c.do(http.MethodPost, path, key, body, http.StatusCreated, `"state":"`+state+`"`)
}

func (c *conn) reserve(task, key string, qty int) error {
	return c.post("/v1/actions", key, fmt.Sprintf(`{"task":%q,"step":"reserve","type":"inventory.reserve","input":{"qty":%d}}`, task, qty), "succeeded")
}

func (c *conn) undo(action, state string) error {
	return c.post("/v1/intents", action+"-undo", fmt.Sprintf(`{"action":%q,"reason":"A later step failed."}`, action), state)
}

// workload is one operation, and what the stub must count for it.
type workload struct {
	id, name  string
	effects   effects
	guardOnly bool
	run       func(c *conn, task string) error
}

// The sagas, whose records have about 100 bytes and about 10 KB.
const (
	reservePair = "reserve-pair"
	orderPair   = "order-pair"
)

func saga(name string, second int, state string) func(*conn, string) error {
	return func(c *conn, task string) error {
		input := fmt.Sprintf(`"first":1,"second":%d`, second)
		if name == orderPair { // an entity's fields all come from the input
			input += fmt.Sprintf(`,"task":%q`, task)
		}
		body := fmt.Sprintf(`{"saga":%q,"task":%q,"input":{%s}}`, name, task, input)
		return c.do(http.MethodPost, c.sagas.path, task, body, c.sagas.status, `"state":"`+state+`"`)
	}
}

var (
	bothStand = effects{calls: 2, reserved: 2}
	oneUndone = effects{calls: 4, reserved: 1, cancelled: 1}
	succeeds  = workload{id: "succeeds", name: "saga succeeds", effects: bothStand, run: saga(reservePair, 2, "completed")}
	workloads = []workload{
		succeeds,
		{id: "compensates", name: "saga compensates", effects: oneUndone, run: saga(reservePair, inStock+1, "compensated")},
		{id: "cycle", name: "action and undo", effects: effects{calls: 3, reserved: 1, cancelled: 1}, guardOnly: true, run: func(c *conn, task string) error {
			if err := c.reserve(task, task, 1); err != nil {
				return err
			}
			return c.undo(task, "succeeded")
		}},
		{id: "succeeds-10k", name: "saga succeeds, 10 KB", effects: bothStand, run: saga(orderPair, 2, "completed")},
		{id: "compensates-10k", name: "saga compensates, 10 KB", effects: oneUndone, run: saga(orderPair, inStock+1, "compensated")},
	}
)

func workloadIDs() (ids []string) {
	for _, w := range workloads {
		ids = append(ids, w.id)
	}
	return ids
}

// newTask returns a random id, so that inserts land all over an index as real callers' do.
func newTask() string { return fmt.Sprintf("%016x", rand.Uint64()) } //nolint:gosec // no secret
