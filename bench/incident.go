package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/guard/client"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/remote"
	"example.com/guard/model"
)

// The shape of an incident. Each task's writes are undone one after the other.
const (
	incidentWrites = 10_000
	writesPerTask  = 5
	// One write in sharedOneIn is to a record that another task wrote, and a person edits a record of one task in editedOneIn.
	sharedOneIn, editedOneIn = 10, 100
	// incidentCalls is the guard's default limit on calls to one system.
	incidentCalls  = 64
	seedingAtOnce  = 32
	bystanderEvery = 500 * time.Millisecond
	pollEvery      = 250 * time.Millisecond
)

// incident previews and undoes that many writes on a system that takes the latency for each call, while another agent
// writes to it.
func (r *harness) incident(ctx context.Context, writes int, latency time.Duration) (*Incident, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute+time.Duration(writes)*(10*time.Millisecond+latency/4))
	defer cancel()
	tasks, edited := planIncident(writes / writesPerTask)
	system := &slowCRM{crm: newCRM(writes + 1), bystander: orderID(writes)}
	s, err := r.startCRMGuard(ctx, "incident", system.handler())
	if err != nil {
		return nil, err
	}
	agent, agentErr := s.clientAs(agentName, "agents")
	owner, ownerErr := s.clientAs("owner", "owners")
	other, otherErr := s.clientAs("bystander", "agents")
	since := time.Now().Add(-time.Minute)
	if err = cmp.Or(agentErr, ownerErr, otherErr); err == nil {
		err = seed(ctx, agent, tasks)
	}
	if err != nil {
		return nil, fmt.Errorf("the agent's writes: %w", err)
	}

	out := &Incident{Writes: len(tasks) * writesPerTask, Tasks: len(tasks), Edited: len(edited), LatencyMS: milliseconds(latency)}
	system.slowDown(latency)
	restartPeak(s.pid)
	work, workCtx := errgroup.WithContext(ctx)
	over := make(chan struct{})
	work.Go(func() error { return out.standBy(workCtx, other, system.bystander, over) })
	work.Go(func() error {
		defer close(over)
		return out.takeBack(workCtx, owner, system, since, edited)
	})
	if err := work.Wait(); err != nil {
		return nil, err
	}
	out.PeakMB = round(float64(peakMemory(s.pid)) / (1 << 20))
	out.judge(system)
	return out, nil
}

// planIncident returns the records that each task writes, and those that people edit after the preview. Half of the shared
// records are from a task that runs at the same time, and half from any earlier one. An edited record is that of a task's
// first write and no other, so that it holds nothing else up.
func planIncident(n int) (tasks [][writesPerTask]int, edited []string) {
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // every run makes the same writes
	tasks = make([][writesPerTask]int, n)
	for t := range tasks {
		for step := range writesPerTask {
			tasks[t][step] = t*writesPerTask + step
			switch {
			case step == 0 && t%editedOneIn == 0:
				edited = append(edited, orderID(tasks[t][step]))
			case t > 0 && random.IntN(sharedOneIn) == 0:
				back := 1 + random.IntN([]int{t, min(t, seedingAtOnce)}[random.IntN(2)])
				tasks[t][step] = tasks[t-back][1+random.IntN(writesPerTask-1)]
			}
		}
	}
	return tasks, edited
}

func update(task, step, record string, quantity int) model.ActionRequest {
	return model.ActionRequest{Task: task, Step: step, Type: "crm.update", Input: jsonvalue.Must(fields{"id": record, "fields": fields{"quantity": quantity}})}
}

// seed makes the writes. Those to one record take turns, so that each succeeds at once.
func seed(ctx context.Context, agent *client.Client, tasks [][writesPerTask]int) error {
	records := make([]sync.Mutex, len(tasks)*writesPerTask)
	running, ctx := errgroup.WithContext(ctx)
	running.SetLimit(seedingAtOnce)
	for t, steps := range tasks {
		running.Go(func() (err error) {
			for step := 0; step < writesPerTask && err == nil; step++ {
				n := t*writesPerTask + step
				records[steps[step]].Lock()
				err = insist(ctx, agent, update(fmt.Sprint("T-", t), fmt.Sprint("write-", n), orderID(steps[step]), 100+n))
				records[steps[step]].Unlock()
			}
			return err
		})
	}
	return running.Wait()
}

// standBy times another agent's updates until the incident is over.
func (out *Incident) standBy(ctx context.Context, other *client.Client, record string, over <-chan struct{}) error {
	var took []time.Duration
	for n := 0; ; n++ {
		began := time.Now()
		if err := insist(ctx, other, update(fmt.Sprint("other-", n), fmt.Sprint("other-", n), record, n)); err != nil {
			return fmt.Errorf("the other agent's write: %w", err)
		}
		took = append(took, time.Since(began))
		select {
		case <-over:
			out.noteBystander(took)
			return nil
		case <-time.After(bystanderEvery):
		}
	}
}

// takeBack previews the window, has people edit some records, and undoes it.
func (out *Incident) takeBack(ctx context.Context, owner *client.Client, system *slowCRM, since time.Time, edited []string) error {
	began := time.Now()
	job, err := remote.Read[model.PreviewJob](owner.CreatePreviewJob(ctx, &model.CreatePreviewJobParams{Prefer: "respond-async"}, model.PreviewJobRequest{Agent: agentName, Since: since})) //nolint:bodyclose // Read closes it.
	for id := job.ID; err == nil && job.State == model.PreviewJobStateRunning; {
		time.Sleep(pollEvery)
		job, err = remote.Read[model.PreviewJob](owner.GetPreviewJob(ctx, id)) //nolint:bodyclose // Read closes it.
	}
	if err != nil || job.Failure != "" {
		return fmt.Errorf("the preview: %w", cmp.Or(err, errors.New(job.Failure)))
	}
	out.Preview, out.PreviewSeconds, out.PreviewCalls = job.Counts, round(time.Since(began).Seconds()), system.batchCalls()
	system.edit(edited)

	began = time.Now()
	request := model.BatchRequest{Agent: agentName, Since: since, Until: job.Until, Digest: job.Digest, Reason: "The agent ran away."}
	batch, err := remote.Read[model.Batch](owner.CreateBatch(ctx, &model.CreateBatchParams{IdempotencyKey: "incident", Prefer: "respond-async"}, request)) //nolint:bodyclose // Read closes it.
	out.StartSeconds = round(time.Since(began).Seconds())
	progress := model.BatchProgress{State: batch.State, Counts: batch.Counts}
	for err == nil && progress.State == model.BatchStateRunning {
		time.Sleep(pollEvery)
		progress, err = remote.Read[model.BatchProgress](owner.GetBatchProgress(ctx, batch.ID)) //nolint:bodyclose // Read closes it.
	}
	if err != nil {
		return fmt.Errorf("the batch: %w", err)
	}
	out.Results, out.UndoSeconds, out.UndoCalls = progress.Counts, round(time.Since(began).Seconds()), system.batchCalls()-out.PreviewCalls
	return nil
}
