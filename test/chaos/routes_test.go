package chaos_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
	"example.com/guard/test/chaos"
)

// object is a JSON object.
type object = map[string]any

// byREST is a POST whose answer is a T.
func byREST[T any](path, key string, body any, tell func(T) answer) call {
	return call{route: chaos.REST, method: http.MethodPost, path: path, key: key, body: body, wait: 1, read: func(got guardtest.Response) (answer, error) {
		if got.Status >= http.StatusMultipleChoices {
			return readProblem(got)
		}
		var value T
		err := json.Unmarshal(got.Body, &value)
		return tell(value), err
	}}
}

func tellAction(a model.Action) answer {
	w := actionOf(a)
	return answer{state: a.State, object: w.Object, version: w.Version}
}

func tellIntent(i model.Intent) answer { return answer{state: i.State, version: i.Version} }

func tellTask(t model.Task) answer { return answer{task: t} }

func readProblem(got guardtest.Response) (answer, error) {
	var p model.Problem
	if err := json.Unmarshal(got.Body, &p); err != nil || p.Code == "" {
		return answer{}, errors.Join(errors.New("the refusal has no code"), err)
	}
	return answer{repeat: repeatable(got.Status), code: p.Code, detail: p.Detail}, nil
}

// byMCP is the tool call that does the same as a REST call.
func byMCP(rest call, tool string, arguments object) call {
	body := object{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": object{"name": tool, "arguments": arguments}}
	return call{
		route: chaos.MCP, method: http.MethodPost, path: "/mcp", body: body, headers: []string{"Accept", "application/json, text/event-stream"},
		wait: 1, read: readToolResult, fallback: &rest,
	}
}

func readToolResult(got guardtest.Response) (answer, error) {
	if got.Status != http.StatusOK {
		return readProblem(got)
	}
	var reply struct {
		Result struct {
			StructuredContent struct {
				State                   model.State
				Intent, Object, Version string
				Error                   struct{ Code, Detail string }
			}
		}
	}
	err := json.Unmarshal(got.Body, &reply)
	r := reply.Result.StructuredContent
	if err == nil && r.State == "" && r.Error.Code == "" {
		err = errors.New("the result has no state and no error")
	}
	repeat := slices.Contains([]string{"database_unavailable", "database_rolled_back", "task_locked", "interrupted"}, r.Error.Code) // a result has no status
	return answer{repeat: repeat, code: r.Error.Code, detail: r.Error.Detail, id: r.Intent, state: r.State, object: r.Object, version: r.Version}, err
}

// byProxy is the request that the system's own client would make for a write.
func byProxy(id, task string, w write) call {
	c := call{
		route: chaos.Proxy, method: http.MethodPost, path: "/v1/proxy/inventory" + reservations, key: id, body: object{"task": task, "qty": w.qty},
		headers: []string{"Guard-Task", task, "Guard-Step", id}, wait: 1, read: readProxied,
	}
	if w.target != "" {
		c.method, c.path, c.body = http.MethodPatch, c.path+"/"+w.target, object{"action": "amend", "qty": w.qty}
	}
	if w.expected != "" {
		c.headers = append(c.headers, "If-Match", w.expected)
	}
	return c
}

const reservations = "/teaching/reservations"

func readProxied(got guardtest.Response) (answer, error) {
	said := answer{state: model.State(got.Header.Get("Guard-State"))}
	switch succeeded := said.state == model.StateSucceeded; {
	case said.state == "":
		return readProblem(got)
	case succeeded != (got.Status < http.StatusMultipleChoices):
		return said, errors.New("the status contradicts Guard-State " + string(said.state))
	case succeeded:
		said.object, said.version = got.Header.Get("Guard-Object"), got.Header.Get("ETag")
	}
	return said, nil
}
