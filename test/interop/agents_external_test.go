//go:build external

package interop_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// examples are the commands that run each. All but the Go example reserve two units and hold an email.
var examples = map[string][]string{
	"vercel-ai":     {node, "../../examples/typescript/vercel-ai.ts"},
	"openai-agents": {node, "../../examples/typescript/openai-agents.ts"},
	"langgraph":     {node, "../../examples/typescript/langgraph.ts"},
	"python":        {"python3", "../../examples/python/reserve.py"},
	"go":            {"go", "run", "../../examples/go"},
}

const (
	frameworks = "vercel-ai openai-agents langgraph"
	// hosts are one example for each implementation of a task's ending: the frameworks share task.ts.
	hosts = "vercel-ai python"

	originalError = "The run broke down."
	notUndone     = "NotUndoneError"
)

// trial is one example with a guard of its own.
type trial struct {
	*guardtest.World
	t    *testing.T
	name string
	// url is where the example finds the guard.
	url string
}

func forEach(t *testing.T, names string, edits []string, test func(*testing.T, *trial)) {
	t.Helper()
	t.Parallel()
	for name := range strings.FieldsSeq(names) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := guardtest.Start(t, guardtest.Options{
				Edits: append([]string{"timeout: 1s", "timeout: 20s"}, edits...), ConfigEdits: []string{"lease: 4s", "lease: 60s"},
			})
			test(t, &trial{World: w, t: t, name: name, url: w.URL})
		})
	}
}

// exits runs the example, which must end with that code and print those texts. It returns all that was printed.
func (r *trial) exits(code int, env []string, texts ...string) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), examples[r.name][0], examples[r.name][1:]...)
	cmd.Env = slices.Concat(os.Environ(), []string{"GUARD_URL=" + r.url, "GUARD_TOKEN=" + r.Agent.Token, "OPENAI_API_KEY="}, env)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || slices.ContainsFunc(texts, func(text string) bool { return !bytes.Contains(out, []byte(text)) }) {
		r.t.Fatalf("want exit code %d and %q, got %v:\n%s", code, texts, err, out)
	}
	return string(out)
}

// before calls do once, ahead of the example's first request whose path or body has the text. do gets a copy of it.
func (r *trial) before(text string, do func(*http.Request)) {
	var once sync.Once
	r.url = startReverseProxy(r.t, r.World, func(request *http.Request) {
		var body []byte
		if request.Body != nil {
			body, _ = io.ReadAll(request.Body) // a short body fails the request itself
			request.Body = io.NopCloser(bytes.NewReader(body))
		}
		if strings.Contains(request.URL.Path+string(body), text) {
			twin := request.Clone(r.t.Context())
			twin.RequestURI, twin.Body = "", io.NopCloser(bytes.NewReader(body))
			once.Do(func() { do(twin) })
		}
	}, nil)
}

// reservation is the only one in the inventory.
func (r *trial) reservation() inventory.Reservation {
	r.t.Helper()
	all, err := r.Inventory.Reservations(r.t.Context())
	if err != nil || len(all) != 1 {
		r.t.Fatalf("the reservations are %+v: %v", all, err)
	}
	return all[0]
}

// wrote checks every write that the inventory has taken, in order.
func (r *trial) wrote(want ...inventory.Kind) {
	r.t.Helper()
	effects, err := r.Inventory.Effects(r.t.Context())
	var got []inventory.Kind
	for _, effect := range effects {
		got = append(got, effect.Kind)
	}
	if err != nil || !slices.Equal(got, want) {
		r.t.Errorf("the inventory took %v (%v), want %v", got, err, want)
	}
}

// ended checks the state of the only task, and returns it with the open handoffs.
func (r *trial) ended(state model.TaskState) (model.Task, []model.Handoff) {
	r.t.Helper()
	tasks := guardtest.Get[model.TaskList](r.Owner, "/v1/tasks").Items
	if len(tasks) != 1 || tasks[0].State != state {
		r.t.Fatalf("want one task that is %s, got %+v", state, tasks)
	}
	return r.Owner.Task(tasks[0].ID), guardtest.Get[model.HandoffList](r.Owner, "/v1/handoffs").Items
}

func (r *trial) endedAlone(state model.TaskState) model.Task {
	r.t.Helper()
	task, handoffs := r.ended(state)
	if len(handoffs) > 0 {
		r.t.Errorf("a person has to decide %+v", handoffs)
	}
	return task
}

func TestExternalExamplesCompleteOnSuccess(t *testing.T) {
	forEach(t, frameworks+" python", nil, func(t *testing.T, r *trial) {
		collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("a trace went to %s", r.URL) }))
		defer collector.Close()
		r.before("/completion", func(*http.Request) { r.wrote(inventory.KindReserve) })
		lost := r.Inventory.DropReply(faults.Match{Path: "/notices"})
		transcript := filepath.Join(t.TempDir(), "transcript.json")
		r.exits(0, []string{"TRANSCRIPT=" + transcript, "LANGSMITH_TRACING=true", "LANGSMITH_ENDPOINT=" + collector.URL}, " is completed.")

		r.wrote(inventory.KindReserve, inventory.KindNotice)
		if lost.Hits() != 1 {
			t.Errorf("%d replies to the email were lost", lost.Hits())
		}
		reservation := r.reservation()
		if task := r.endedAlone(model.TaskStateCompleted); reservation.Task != task.ID || reservation.State != inventory.Reserved || reservation.Qty != 2 {
			t.Errorf("task %s left %+v", task.ID, reservation)
		}
		// A model has the quantity and the state only from the read tool.
		if sent, err := r.Inventory.Notices(t.Context()); err != nil || len(sent) != 1 || sent[0].Text != "Your order: 2 units are reserved as "+reservation.ID+"." {
			t.Errorf("the customer got %+v: %v", sent, err)
		}
		if r.name != "python" {
			checkWhatReachedTheModel(t, transcript, r.name == "openai-agents")
		}
	})
}

func checkWhatReachedTheModel(t *testing.T, transcript string, strict bool) {
	t.Helper()
	var given struct {
		Tools []struct {
			Name, Description string
			Strict            bool
			Parameters        struct{ Properties map[string]json.RawMessage }
		}
		Results []string
		Traced  bool
	}
	text, err := os.ReadFile(transcript)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &given); err != nil {
		t.Fatal(err)
	}
	want := map[string]struct{ says, argument string }{
		"inventory_reserve":         {"Reserve stock for a task.", "input"},
		"inventory_email":           {"complete", "input"},
		"inventory_get_reservation": {"reservation", "id"},
	}
	if len(given.Tools) != len(want) || len(given.Results) != 3 || given.Traced {
		t.Fatalf("the model was given %s", text)
	}
	for _, tool := range given.Tools {
		w, arguments := want[tool.Name], tool.Parameters.Properties
		if !strings.Contains(tool.Description, w.says) || arguments[w.argument] == nil || arguments["task"] != nil || tool.Strict != strict {
			t.Errorf("%s is wrong in %s", tool.Name, text)
		}
	}
	if email := given.Results[2]; !strings.Contains(email, `"state":"held"`) || !strings.Contains(email, `"next":"`) {
		t.Errorf("of the email, the model was told %s", email)
	}
}

func TestExternalExamplesUndoOnAnException(t *testing.T) {
	forEach(t, frameworks+" python", nil, func(t *testing.T, r *trial) {
		if out := r.exits(1, []string{"FAIL=late"}, originalError); strings.Contains(out, notUndone) {
			t.Error(out)
		}
		r.wrote(inventory.KindReserve, inventory.KindCancel)
		if task := r.endedAlone(model.TaskStateCompensated); len(task.Items) != 2 {
			t.Errorf("the task did not hold both the reservation and the email: %+v", task.Items)
		}
	})
}

func TestExternalExamplesFailCleanlyBeforeAnyWrite(t *testing.T) {
	forEach(t, frameworks+" python", nil, func(t *testing.T, r *trial) {
		if out := r.exits(1, []string{"FAIL=early"}, originalError); strings.Contains(out, notUndone) || strings.Contains(out, "not_found") {
			t.Error(out)
		}
		r.wrote()
		if tasks := guardtest.Get[model.TaskList](r.Owner, "/v1/tasks").Items; len(tasks) > 0 {
			t.Errorf("the guard has %+v", tasks)
		}
	})
}

func TestExternalExamplesUndoARunThatHitsItsStepLimit(t *testing.T) {
	limits := map[string]string{"vercel-ai": "did not finish", "openai-agents": "MaxTurnsExceededError", "langgraph": "GraphRecursionError"}
	forEach(t, frameworks, nil, func(_ *testing.T, r *trial) {
		r.exits(1, []string{"FAIL=loop"}, limits[r.name])
		r.wrote(inventory.KindReserve, inventory.KindCancel)
		r.endedAlone(model.TaskStateCompensated)
	})
}

// The example's request is a retry, as after a lost reply, and an owner has undone the write in between.
func TestExternalExamplesDoNotBuildOnAnUndoneWrite(t *testing.T) {
	forEach(t, frameworks+" python go", nil, func(t *testing.T, r *trial) {
		r.before(`"qty"`, func(first *http.Request) {
			response, err := http.DefaultClient.Do(first)
			if err != nil {
				t.Error(err)
				return
			}
			defer response.Body.Close()
			_, _ = io.Copy(io.Discard, response.Body) // the write is made once its reply ends
			task := r.Owner.Task(r.reservation().Task)
			// Without a second action, this undo would end the task.
			r.Agent.Post("/v1/actions", "other", model.ActionRequest{Task: task.ID, Step: "other", Type: "inventory.email", Input: model.Input(`{"message":"Soon."}`)})
			r.Owner.Undo("by-the-owner", task.Items[0].Action)
		})
		r.exits(1, nil, cmp.Or(map[string]string{"python": "GuardError: undone.", "go": "reservation has been undone"}[r.name], `"undone":true`))
		r.wrote(inventory.KindReserve, inventory.KindCancel)
	})
}

func TestExternalExamplesReportAnUndoThatWentToAPerson(t *testing.T) {
	forEach(t, hosts, nil, func(t *testing.T, r *trial) {
		r.before("/compensation", func(*http.Request) {
			if _, err := r.Inventory.EditQty(t.Context(), r.reservation().ID, 3); err != nil {
				t.Error(err)
			}
		})
		r.exits(1, []string{"FAIL=late"}, notUndone, "is not undone: partial.", originalError)
		r.wrote(inventory.KindReserve, inventory.KindEdit)
		r.ended(model.TaskStatePartial)
	})
}

func TestExternalExamplesKeepTheErrorWhenTheUndoGetsNoAnswer(t *testing.T) {
	forEach(t, hosts, nil, func(_ *testing.T, r *trial) {
		r.before("/compensation", func(*http.Request) { panic(http.ErrAbortHandler) })
		r.exits(1, []string{"FAIL=late"}, notUndone, originalError)
		r.wrote(inventory.KindReserve)
	})
}

// Without its grant the agent gets the same 404 as for a task in which nothing was recorded.
func TestExternalExamplesDoNotTakeAHiddenTaskForAnEmptyOne(t *testing.T) {
	for ending, c := range map[string]struct{ fail, says string }{"compensation": {"late", "is not undone: not_found."}, "completion": {"", "not_found."}} {
		t.Run(ending, func(t *testing.T) {
			forEach(t, hosts, nil, func(_ *testing.T, r *trial) {
				r.before("/"+ending, func(*http.Request) { r.Admin.Do(http.MethodDelete, "/v1/grants/agents", nil) })
				r.exits(1, []string{"FAIL=" + c.fail}, c.says)
				r.wrote(inventory.KindReserve)
			})
		})
	}
}

func TestExternalExamplesLeaveATaskThatWaitsForApproval(t *testing.T) {
	approval := []string{"    scope: [qty, state]", "    scope: [qty, state]\n    approval: { by: reservations, expires: 1h }"}
	forEach(t, hosts, approval, func(t *testing.T, r *trial) {
		r.exits(0, nil, "waits for approval", " is waiting.")
		r.wrote()
		task, handoffs := r.ended(model.TaskStatePartial)
		i := slices.IndexFunc(handoffs, func(h model.Handoff) bool { return h.Kind == model.HandoffKindApproval })
		if i < 0 {
			t.Fatalf("there is no approval in %+v", handoffs)
		}
		r.Owner.Resolve(r.Owner.Handoff(handoffs[i].ID), model.ResolutionRequest{Decision: model.DecisionApprove})
		guardtest.Eventually(t, "the task completes", func() bool {
			return r.Agent.Do(http.MethodPost, "/v1/tasks/"+task.ID+"/completion", nil).Status == http.StatusOK
		})
		r.wrote(inventory.KindReserve)
	})
}

func TestExternalExamplesReportAHeldWriteThatFailed(t *testing.T) {
	forEach(t, hosts, nil, func(_ *testing.T, r *trial) {
		r.Inventory.Answer(faults.Match{Path: "/notices"}, faults.Response{Status: http.StatusUnprocessableEntity})
		r.exits(0, nil, " is completing.")
		r.wrote(inventory.KindReserve)
		r.ended(model.TaskStatePartial)
	})
}

func TestExternalExamplesReportARunWhoseWritesWereAllUndone(t *testing.T) {
	forEach(t, hosts, nil, func(_ *testing.T, r *trial) {
		r.before("/completion", func(*http.Request) {
			for _, item := range slices.Backward(r.Agent.Task(r.reservation().Task).Items) {
				r.Agent.Undo("undo-"+item.Step, item.Action)
			}
		})
		r.exits(0, nil, " is compensated.")
		r.wrote(inventory.KindReserve, inventory.KindCancel)
		r.endedAlone(model.TaskStateCompensated)
	})
}
