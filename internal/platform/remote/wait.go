package remote

import (
	"context"
	"slices"
	"time"

	"example.com/guard/model"
)

// Poll calls check, quickly at first and then once a second, until it is done, it fails or ctx ends.
func Poll(ctx context.Context, check func() (done bool, err error)) error {
	for pause := 25 * time.Millisecond; ; pause = min(pause*3/2, time.Second) {
		if done, err := check(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// AtRest reports that the guard has done all it can for a task: anything unfinished waits for a person or another request.
func AtRest(task model.Task) bool {
	return !slices.ContainsFunc(task.Items, func(item model.Item) bool {
		return item.Result == model.ResultInProgress ||
			item.Result == model.ResultUnknown && item.Handoff == "" ||
			item.Result == model.ResultUndoing && len(item.WaitingFor) == 0
	})
}
