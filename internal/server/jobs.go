package server

import (
	"context"

	"example.com/guard/internal/platform/jobs"
	"example.com/guard/internal/webhook"
)

// runJobs works the background jobs until ctx ends. With none configured, it spares River's connection and polls.
func (a *App) runJobs(ctx context.Context) error {
	if a.cfg.Retention == 0 && len(a.cfg.Webhooks) == 0 {
		return nil
	}
	runner := jobs.NewRunner(a.pool, a.log)
	a.registerRetention(runner)
	if err := webhook.Register(runner, a.pool, webhook.Options{Webhooks: a.cfg.Webhooks, PublicURL: a.PublicURL(), Log: a.log}); err != nil {
		return err
	}
	return runner.Run(ctx)
}
