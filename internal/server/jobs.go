package server

import (
	"context"

	"example.com/guard/internal/platform/jobs"
	"example.com/guard/internal/store"
	"example.com/guard/internal/webhook"
)

// runJobs runs the River jobs until ctx ends. With none configured it returns at once, to save a connection and polling.
func (rep *Replica) runJobs(ctx context.Context) error {
	if rep.cfg.Retention == 0 && len(rep.cfg.Webhooks) == 0 {
		return nil
	}
	runner := jobs.NewRunner(rep.pool, rep.log)
	runner.PollOnly, runner.NoReindex = !store.KeepsSessions(rep.pool), !rep.ownsTables
	rep.registerRetention(runner)
	if err := webhook.Register(runner, rep.pool, webhook.Options{Webhooks: rep.cfg.Webhooks, PublicURL: rep.PublicURL(), Log: rep.log}); err != nil {
		return err
	}
	return runner.Run(ctx)
}
