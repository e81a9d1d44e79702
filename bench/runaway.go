package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/guard/client"
	"example.com/guard/internal/access"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/remote"
	"example.com/guard/model"
)

// The size of the runaway scenario.
const (
	runawayRecords = 500
	runawayWrites  = 2000
	runawayTasks   = 400
	editedRecords  = runawayRecords * 5 / 100
	// tasksAtOnce makes tasks overlap, so that two records can have the same two tasks' writes in opposite orders.
	tasksAtOnce   = 8
	scoringPeriod = 5 * time.Second
	runawayLimit  = 10 * time.Minute
)

// runaway has an agent write all over a CRM while a job and people work in it, and takes its writes back in one batch.
func (r *harness) runaway(ctx context.Context) (*Runaway, error) {
	ctx, cancel := context.WithTimeout(ctx, runawayLimit)
	defer cancel()
	system, random := newCRM(runawayRecords), rand.New(rand.NewPCG(1, 1)) //nolint:gosec // every run makes the same writes
	planEdits(system, random)
	s, err := r.startCRMGuard(ctx, "runaway", system.handler())
	if err != nil {
		return nil, err
	}
	agent, agentErr := s.clientAs(agentName, "agents")
	owner, ownerErr := s.clientAs("owner", "owners")
	if err := cmp.Or(agentErr, ownerErr); err != nil {
		return nil, err
	}
	go system.runScoringJob(ctx, scoringPeriod)

	out, began := new(Runaway), time.Now()
	if err := writeAll(ctx, agent, planWrites(random)); err != nil {
		return nil, fmt.Errorf("the agent's writes: %w", err)
	}
	out.WriteSeconds = round(time.Since(began).Seconds())
	for id := range system.orders { // so that no record is still at the version that the agent left
		system.rescore(id)
	}
	if err := out.undo(ctx, owner, system, began.Add(-time.Minute)); err != nil {
		return nil, fmt.Errorf("the batch: %w", err)
	}
	handoffs, err := allHandoffs(ctx, owner)
	if err != nil {
		return nil, err
	}
	out.judge(system, handoffs)
	return out, nil
}

// startCRMGuard starts a guard for the system, in which the group `owners` may undo anything.
func (r *harness) startCRMGuard(ctx context.Context, name string, system http.Handler) (*server, error) {
	listener, err := listen(ctx)
	if err != nil {
		return nil, err
	}
	web := &http.Server{Handler: system, ReadHeaderTimeout: time.Minute}
	go func() { _ = web.Serve(listener) }() // it ends with Close
	r.closers = append(r.closers, func() { _ = web.Close() })
	edit := strings.NewReplacer("[inventory.yaml]", "[crm.yaml]\nlog: {level: warn}", "lease: 4s", "lease: 1m", "${CRM_URL}", "http://"+listener.Addr().String())
	config, connector := edit.Replace(string(inventory.Config)), edit.Replace(string(crmConnector))
	if err := cmp.Or(r.write("crm.yaml", []byte(connector)), r.write(name+".yaml", []byte(config))); err != nil {
		return nil, err
	}
	s, err := r.startGuardWith(ctx, name, name+".yaml")
	if err != nil {
		return nil, err
	}
	const grant = `{"principal":"group:owners","permissions":["read","compensate","resolve"],"systems":["*"],"tasks":"any"}`
	return s, s.putGrant(ctx, "owners", grant)
}

func (s *server) clientAs(subject access.Subject, group string) (*client.Client, error) {
	token, err := sign(subject, group)
	if err != nil {
		return nil, err
	}
	return remote.New("http://"+s.address, token)
}

// planEdits chooses the records that people edit, and after which of the agent's writes. Half of the edits are to a
// field that the agent writes too.
func planEdits(system *crm, random *rand.Rand) {
	for i, n := range random.Perm(runawayRecords)[:editedRecords] {
		o := system.orders[orderID(n)]
		o.editAfter, o.personsEdit = 1+random.IntN(runawayWrites/runawayRecords), fields{"note": "Agreed by phone."}
		if i%2 == 0 {
			o.personsEdit = fields{"quantity": float64(50 + i)}
		}
	}
}

// planWrites spreads the writes evenly over the records, in random order. Every third adds a field that no record had.
func planWrites(random *rand.Rand) (tasks [runawayTasks][]model.ActionRequest) {
	for i, n := range random.Perm(runawayWrites) {
		change := fields{"quantity": 100 + i}
		if i%3 == 0 {
			change["discount"] = 1 + i%90
		}
		task := i * runawayTasks / runawayWrites
		tasks[task] = append(tasks[task], model.ActionRequest{
			Task: fmt.Sprintf("T-%03d", task), Step: fmt.Sprint("write-", i), Type: "crm.update",
			Input: jsonvalue.Must(fields{"id": orderID(n % runawayRecords), "fields": change}), DependsOn: &[]string{},
		})
	}
	return tasks
}

func writeAll(ctx context.Context, agent *client.Client, tasks [runawayTasks][]model.ActionRequest) error {
	running, ctx := errgroup.WithContext(ctx)
	running.SetLimit(tasksAtOnce)
	for _, writes := range tasks {
		running.Go(func() error {
			for _, request := range writes {
				if err := insist(ctx, agent, request); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return running.Wait()
}

// insist makes a write. If the record moves between the guard's read and its send, it asks again under a new key.
func insist(ctx context.Context, agent *client.Client, request model.ActionRequest) error {
	try := 0
	return remote.Poll(ctx, func() (bool, error) {
		params := &model.CreateActionParams{IdempotencyKey: fmt.Sprint(request.Step, "-", try)}
		action, err := remote.Read[model.Action](agent.CreateAction(ctx, params, request)) //nolint:bodyclose // Read closes it.
		switch {
		case err != nil, action.State == model.StateSucceeded:
			return true, err
		case action.State == model.StateConflict:
			try++
		case action.State != model.StatePending && action.State != model.StateUnknown:
			return true, fmt.Errorf("action %s is %s: %s", action.ID, action.State, action.Reason)
		}
		return false, nil
	})
}

// undo previews the batch, starts it, and waits until the guard has done all it can.
func (out *Runaway) undo(ctx context.Context, owner *client.Client, system *crm, since time.Time) error {
	began := time.Now()
	preview, err := remote.Read[model.BatchPreview](owner.PreviewBatch(ctx, &model.PreviewBatchParams{Agent: agentName, Since: since})) //nolint:bodyclose // Read closes it.
	if err != nil {
		return err
	}
	out.Preview, out.PreviewSeconds, began = preview.Counts, round(time.Since(began).Seconds()), time.Now()
	rescored, refused := system.totals()
	request := model.BatchRequest{Agent: agentName, Since: since, Until: preview.Until, Digest: preview.Digest, Reason: "The agent ran away."}
	batch, err := remote.Read[model.Batch](owner.CreateBatch(ctx, &model.CreateBatchParams{IdempotencyKey: "runaway"}, request)) //nolint:bodyclose // Read closes it.
	for id := batch.ID; err == nil && batch.State == model.BatchStateRunning; {
		time.Sleep(250 * time.Millisecond)
		batch, err = remote.Read[model.Batch](owner.GetBatch(ctx, id)) //nolint:bodyclose // Read closes it.
	}
	out.Results, out.UndoSeconds = batch.Counts, round(time.Since(began).Seconds())
	out.JobWrites, out.Refused = system.totals()
	out.JobWrites, out.Refused = out.JobWrites-rescored, out.Refused-refused
	return err
}

// allHandoffs returns every handoff, open or closed.
func allHandoffs(ctx context.Context, owner *client.Client) (all []model.Handoff, err error) {
	for cursor := new(""); cursor != nil && err == nil; {
		var page model.HandoffList
		page, err = remote.Read[model.HandoffList](owner.ListHandoffs(ctx, &model.ListHandoffsParams{Cursor: *cursor})) //nolint:bodyclose // Read closes it.
		all, cursor = append(all, page.Items...), page.NextCursor
	}
	return all, err
}
