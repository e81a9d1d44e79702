package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
)

// sagaRequest is what the load sends to the guard and to its peers alike.
type sagaRequest struct {
	Saga  string `json:"saga"`
	Task  string `json:"task"`
	Input struct {
		First  int `json:"first"`
		Second int `json:"second"`
	} `json:"input"`
}

type sagaResult struct {
	State string `json:"state"`
}

// reply is the stub's answer, which a peer keeps as the result of its step.
type reply struct {
	Status int
	ETag   string
	Record json.RawMessage `json:",omitempty"`
}

func (r reply) summary() (record struct{ ID, State string }, err error) {
	err = json.Unmarshal(r.Record, &record)
	return record, err
}

// step is a call to the stub. A peer runs it durably.
type step func(context.Context) (reply, error)

// peerSaga is the guard's saga as code, making the same calls to the stub as the guard does.
type peerSaga struct {
	stub   string
	client *http.Client
}

func newPeerSaga() peerSaga {
	return peerSaga{stub: os.Getenv(stubVariable), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 2 * manyClients}}}
}

func (p peerSaga) run(in sagaRequest, durably func(name string, run step) (reply, error)) (sagaResult, error) {
	url := p.stub + reservationsPath
	if in.Saga == orderPair {
		url = p.stub + ordersPath
	}
	reserve := func(name string, qty int) (reply, error) {
		return durably(name, func(ctx context.Context) (reply, error) {
			return p.call(ctx, http.MethodPost, url, fmt.Sprintf(`{"task":%q,"qty":%d}`, in.Task, qty), "Idempotency-Key", in.Task+name)
		})
	}
	first, err := reserve("first", in.Input.First)
	if err != nil || first.Status != http.StatusCreated {
		return sagaResult{"compensated"}, err
	}
	if second, err := reserve("second", in.Input.Second); err != nil || second.Status == http.StatusCreated {
		return sagaResult{"completed"}, err
	}
	_, err = durably("cancel", func(ctx context.Context) (reply, error) { return p.cancel(ctx, url, first, in.Task+"cancel") })
	return sagaResult{"compensated"}, err
}

func (p peerSaga) cancel(ctx context.Context, url string, made reply, key string) (reply, error) {
	record, err := made.summary()
	if err != nil {
		return reply{}, err
	}
	url += "/" + record.ID
	now, err := p.call(ctx, http.MethodGet, url, "")
	if err == nil {
		record, err = now.summary()
	}
	if err != nil || record.State != "reserved" {
		return now, err
	}
	return p.call(ctx, http.MethodPatch, url, `{"action":"cancel"}`, "If-Match", made.ETag, "Idempotency-Key", key)
}

func (p peerSaga) call(ctx context.Context, method, url, body string, headers ...string) (reply, error) {
	req, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	resp, err := p.client.Do(req)
	if err != nil {
		return reply{}, err
	}
	defer resp.Body.Close()
	record, err := io.ReadAll(resp.Body)
	return reply{resp.StatusCode, resp.Header.Get("Etag"), record}, err
}
