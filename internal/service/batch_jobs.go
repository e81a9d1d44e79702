package service

import (
	"context"
	"errors"
	"sync"
	"time"

	"example.com/guard/internal/store"
)

const (
	// jobLease is how soon another replica takes over a preview or a batch from one that has died.
	jobLease = 10 * time.Second
	// jobsAtOnce is how many previews, and how many batches, a replica works on. When it has that many they take turns.
	jobsAtOnce = 8
	jobTurn    = 30 * time.Second
	// jobRetry is how long a job rests after an error.
	jobRetry    = time.Second
	expireEvery = 10 * time.Minute
)

func (s *Service) announceJob() {
	select {
	case s.jobAdded <- struct{}{}:
	default:
	}
}

// RunBatches works on stored previews and batches until ctx ends. It passes errors to report and continues.
func (s *Service) RunBatches(ctx context.Context, report func(error)) {
	var jobs sync.WaitGroup
	defer jobs.Wait()
	places := map[store.JobKind]chan struct{}{store.PreviewJob: make(chan struct{}, jobsAtOnce), store.BatchJob: make(chan struct{}, jobsAtOnce)}
	for expired := (time.Time{}); ctx.Err() == nil; {
		for kind, taken := range places {
			for len(taken) < jobsAtOnce {
				job, _ := s.store.ClaimJob(ctx, kind, s.jobLease()) // the engine's poll reports a database that is down
				if job == nil {
					break
				}
				taken <- struct{}{}
				jobs.Go(func() {
					report(s.runJob(ctx, job, func() bool { return len(taken) == jobsAtOnce }))
					<-taken
					s.announceJob()
				})
			}
		}
		if time.Since(expired) > expireEvery && s.store.ExpirePreviews(ctx) == nil {
			expired = time.Now()
		}
		select {
		case <-s.jobAdded:
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
	}
}

func (s *Service) jobLease() time.Duration { return min(jobLease, s.cfg.Lease) }

// runJob works on a job, and renews its lease, until it has nothing to do or must give way.
func (s *Service) runJob(ctx context.Context, job *store.Job, crowded func() bool) error {
	work, stop := context.WithCancel(ctx)
	defer stop()
	ended := make(chan error, 1)
	go func() {
		if job.Kind == store.PreviewJob {
			ended <- s.runPreview(work, job)
		} else {
			ended <- s.runBatch(work, job)
		}
	}()
	renew := time.NewTicker(s.jobLease() / 4)
	defer renew.Stop()
	for began := time.Now(); ; {
		select {
		case <-renew.C:
			if errors.Is(s.store.RenewJob(work, job, s.jobLease()), store.ErrLeaseLost) || crowded() && time.Since(began) > jobTurn {
				stop()
			}
		case err := <-ended:
			if work.Err() != nil || errors.Is(err, store.ErrLeaseLost) {
				err = nil
			}
			s.releaseJob(ctx, job, err != nil)
			return err
		}
	}
}

func (s *Service) releaseJob(ctx context.Context, job *store.Job, failed bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	var pause time.Duration
	if failed {
		pause = jobRetry
	}
	_ = s.store.ReleaseJob(ctx, job, pause) // else the lease runs out
}
