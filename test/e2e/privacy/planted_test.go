package privacy

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/transcript"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// customer is one task's payee, with all that was planted for it.
type customer struct {
	*world
	rand     *rand.Rand
	task, id string
	// redacted are the values of fields under `redact`, and personal all the others.
	redacted, personal []string
	answers            *transcript.Buffer
}

func (c *customer) plant(into *[]string, format string) string {
	*into = append(*into, fmt.Sprintf(format, 100_000_000_000+c.rand.Int64N(900_000_000_000)))
	return (*into)[len(*into)-1]
}

func (c *customer) words() string { return c.plant(&c.personal, "Zoë <%d> & Co") }
func (c *customer) pin() string   { return c.plant(&c.redacted, "%d") }

func (c *customer) input() map[string]string {
	return map[string]string{"name": c.words(), "iban": c.plant(&c.redacted, "DE89 %d/AB"), "pin": c.pin()}
}

func (c *customer) post(caller *guardtest.Caller, path, key string, body any, headers ...string) guardtest.Response {
	answer := caller.Post(path, key, body, headers...)
	_, _ = c.answers.Write(answer.Body)
	return answer
}

// act makes the task's action of that name, with the bank's answers scripted.
func (c *customer) act(name string, input map[string]string, statuses ...int) string {
	c.bank.answer(c.task, statuses...)
	r := request(c.task, name, input)
	r.Metadata, r.OnBehalfOf = model.Metadata{"customer": c.words()}, c.words()
	c.post(c.Agent, "/v1/actions", c.task+"."+name, r)
	return c.task + "." + name
}

func (c *customer) open(statuses ...int) {
	c.id = c.await(c.act("open", c.input(), statuses...), model.StateSucceeded).Evidence.Object
}

func (c *customer) undo(want model.State, statuses ...int) model.Intent {
	c.t.Helper()
	c.bank.answer(c.task, statuses...)
	r := model.IntentRequest{Action: c.task + ".open", Reason: c.words(), Input: jsonvalue.Must(map[string]string{"pin": c.pin()})}
	intent := guardtest.Read[model.Intent](c.post(c.Agent, "/v1/intents", c.task+".undo", r), http.StatusCreated)
	if intent.State != want {
		c.t.Fatalf("the undo of %s is %s: %s", c.task, intent.State, intent.Reason)
	}
	return intent
}

func (c *customer) decide(handoff string, decision model.Decision) {
	c.t.Helper()
	guardtest.Eventually(c.t, "the handoff has read its record", func() bool {
		return c.count(`SELECT count(*) FROM handoffs WHERE id = $1 AND strpos(body::text, '"read_due"') > 0`, handoff) == 0
	})
	guardtest.Read[model.Handoff](c.Owner.Do(http.MethodPost, "/v1/handoffs/"+handoff+"/notes", map[string]string{"text": c.words()}, "Idempotency-Key", handoff+".note"), http.StatusOK)
	r := model.ResolutionRequest{Decision: decision, Reason: c.words()}
	if decision == model.DecisionHandledOutside || decision == model.DecisionConfirmApplied {
		r.Reference = c.words()
	}
	if decision == model.DecisionConfirmApplied {
		said := jsonvalue.Must("Pays to " + c.bank.field(c.id, "iban"))
		r.Evidence = &model.EvidenceReport{Object: c.id, Version: `"1"`, Written: wire.Fields{"statement": said, "name": jsonvalue.Must(c.words())}}
	}
	_, _ = c.answers.Write(jsonvalue.Must(guardtest.Read[model.Handoff](c.Owner.Resolve(c.Owner.Handoff(handoff), r), http.StatusOK)))
}

func (c *customer) expectClosed() {
	c.t.Helper()
	guardtest.Eventually(c.t, c.task+" is undone", func() bool {
		return c.bank.field(c.id, "state") == "closed" && c.Agent.Task(c.task).State == model.TaskStateCompensated
	})
}

// stories lead a redacted value down each path that a write can take. One that sets no id has made no record.
var stories = []struct {
	name string
	run  func(c *customer)
}{
	{"undone", func(c *customer) { c.open(); c.undo(model.StateSucceeded); c.expectClosed() }},
	{"retried", func(c *customer) { c.open(429, 429); c.undo(model.StateSucceeded, 429); c.expectClosed() }},
	{"looked-up", func(c *customer) { c.open(500); c.undo(model.StateSucceeded, 500); c.expectClosed() }},
	{"resent", func(c *customer) { c.open(502) }},
	{"rejected", func(c *customer) { c.await(c.act("open", c.input(), 422), model.StateFailed) }},
	{"spent", func(c *customer) { c.await(c.act("open", c.input(), 429, 429, 429, 429), model.StateFailed) }},
	{"misbuilt", func(c *customer) { c.await(c.act("open_misbuilt", c.input()), model.StateFailed) }},
	{"misread", func(c *customer) {
		id := c.act("open_misread", c.input())
		guardtest.Eventually(c.t, id+" is handed off", func() bool { return c.Agent.Action(id).Handoff != "" })
		c.id = c.bank.created(id)
		c.decide(c.Agent.Action(id).Handoff, model.DecisionConfirmApplied)
	}},
	{"undo-refused", func(c *customer) {
		c.open()
		c.decide(c.undo(model.StateFailed, 422).Handoff, model.DecisionHandledOutside)
	}},
	{"redriven", func(c *customer) {
		c.open()
		c.decide(c.undo(model.StateDenied, 403).Handoff, model.DecisionRedrive)
		c.expectClosed()
	}},
	{"edited", func(c *customer) {
		c.open()
		c.bank.edit(c.id, "name", c.words())
		c.bank.edit(c.id, "iban", c.plant(&c.redacted, "NL91 %d"))
		c.decide(c.undo(model.StateConflict).Handoff, model.DecisionKeep)
	}},
	{"renamed", func(c *customer) {
		c.open()
		name := c.bank.field(c.id, "name")
		c.await(c.act("rename", map[string]string{"id": c.id, "name": c.words(), "pin": c.pin()}, 429), model.StateSucceeded)
		c.bank.answer(c.task, 429, 200, 429)
		c.post(c.Agent, "/v1/tasks/"+c.task+"/compensation", c.task+".undo", model.CompensationRequest{Reason: c.words()})
		if c.expectClosed(); c.bank.field(c.id, "name") != name {
			c.t.Errorf("the name of %s was not restored", c.id)
		}
	}},
	{"declined", func(c *customer) {
		id := c.act("open_approved", c.input())
		c.decide(c.Agent.Action(id).Handoff, model.DecisionReject)
	}},
	{"in-a-batch", func(c *customer) {
		c.Agent = c.As("agent-2", "agents")
		defer func() { c.Agent = c.As("agent-1", "agents") }()
		c.open()
		since := time.Now().Add(-time.Hour).UTC().Truncate(time.Second)
		preview := guardtest.Get[model.BatchPreview](c.Owner, "/v1/batches/preview?agent=agent-2&since="+since.Format(time.RFC3339))
		c.post(c.Owner, "/v1/batches", "batch", model.BatchRequest{Agent: "agent-2", Since: since, Reason: c.words(), Digest: preview.Digest})
		c.expectClosed()
	}},
	{"frozen", func(c *customer) {
		c.id = "older-payee"
		c.bank.add(c.id, map[string]string{"name": c.words(), "iban": c.plant(&c.redacted, "NO93%d")})
		c.await(c.act("rename", map[string]string{"id": c.id, "name": c.words(), "pin": c.pin()}, 422), model.StateFailed)
	}},
	{"held", func(c *customer) {
		id := c.act("open_later", c.input(), 429)
		c.post(c.Agent, "/v1/tasks/"+c.task+"/completion", c.task+".complete", nil)
		c.id = c.await(id, model.StateSucceeded).Evidence.Object
	}},
	{"approved", func(c *customer) {
		id := c.act("open_approved", c.input())
		c.decide(c.Agent.Action(id).Handoff, model.DecisionApprove)
		c.id = c.await(id, model.StateSucceeded).Evidence.Object
	}},
	{"reported", func(c *customer) {
		input := c.input()
		r := request(c.task, "open", input)
		said := jsonvalue.Must("Pays to " + input["iban"])
		r.Mode, r.Evidence = model.ModeReport, &model.EvidenceReport{Object: "elsewhere-" + c.task, Version: `"1"`, Written: wire.Fields{"statement": said}, Receipt: said}
		c.id = guardtest.Read[model.Action](c.post(c.Agent, "/v1/actions", c.task+".open", r), http.StatusCreated).Evidence.Object
		guardtest.Eventually(c.t, "the report has been checked", func() bool {
			return c.count(`SELECT count(*) FROM writes WHERE task = $1 AND due IS NOT NULL`, c.task) == 0
		})
	}},
	{"over-mcp", func(c *customer) {
		c.bank.answer(c.task, 429)
		_, _ = fmt.Fprint(c.answers, c.mcp(c.Agent, "bank_open", map[string]any{"task": c.task, "input": c.input()}))
		item := c.Agent.Task(c.task).Items[0]
		c.id = c.await(item.Action, model.StateSucceeded).Evidence.Object
		_, _ = fmt.Fprint(c.answers, c.mcp(c.Agent, "bank_get_payee", map[string]any{"id": c.id}))
		_, _ = fmt.Fprint(c.answers, c.mcp(c.Agent, "undo_action", map[string]any{"action": item.Action, "reason": c.words(), "input": map[string]string{"pin": c.pin()}}))
		c.expectClosed()
	}},
}

// tell runs every story in the seed's order, each at one of two replicas.
func tell(w *world, seed uint64, answers *transcript.Buffer) (customers []*customer) {
	random := rand.New(rand.NewPCG(seed, 0))
	first, second := w.start(), w.start()
	for _, i := range random.Perm(len(stories)) {
		if w.Use(first); random.IntN(2) == 0 {
			w.Use(second)
		}
		c := &customer{world: w, rand: random, task: stories[i].name, answers: answers}
		stories[i].run(c)
		customers = append(customers, c)
	}
	return customers
}

// awaitNotices returns once every queued notification has been delivered.
func (w *world) awaitNotices() {
	w.t.Helper()
	w.receiverDown.Store(false)
	guardtest.Eventually(w.t, "the handoffs have been notified", func() bool {
		_, err := w.db.Exec(w.t.Context(), `UPDATE river_job SET state = 'available', scheduled_at = now() WHERE state IN ('retryable', 'scheduled')`)
		must(w.t, err)
		return w.count(`SELECT (SELECT count(*) FROM notices) + count(*) FROM river_job WHERE finalized_at IS NULL`) == 0
	})
	if n := strings.Count(w.hooks.String(), `"handoff.opened"`); n < 5 {
		w.t.Fatalf("%d handoffs were notified", n)
	}
}

func TestNoRedactedValueIsAnywhere(t *testing.T) {
	t.Parallel()
	for seed, config := range []string{"data_key: " + firstKey, "# no data key"} {
		t.Run(config, func(t *testing.T) {
			t.Parallel()
			w := prepare(t, config)
			var answers transcript.Buffer
			// A write that is still held has its input stored while the search runs.
			w.start()
			held := &customer{world: w, rand: rand.New(rand.NewPCG(99, 0)), task: "waiting", answers: &answers}
			held.act("open_later", held.input())
			redacted := held.redacted
			for _, c := range tell(w, uint64(seed), &answers) {
				redacted = append(redacted, c.redacted...)
			}

			w.awaitNotices()
			places := w.stored()
			expectEach(t, places, "cannot use account [redacted] with PIN [redacted]")
			maps.Copy(places, map[string]string{"answers": answers.String(), "webhook": w.hooks.String()})
			expectEach(t, places, "[redacted]")
			places["log"] = w.log.String()
			expectNone(t, places, redacted)
			// The first rests on an owner's word, so the guard still looks it up.
			if ids := w.holding(); ids != "misread.open_misread waiting.open_later" {
				t.Errorf("%s hold their redacted input", ids)
			}
		})
	}
}
