package service

import (
	"context"
	"slices"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/model"
)

// maxReleasedCounted bounds the other tasks that a summary counts as set off. The rest count as unseen.
const maxReleasedCounted = 1000

// summarize reads a preview's parts once, a page at a time. The digest covers what they show and what they let a batch do.
func (s *Service) summarize(ctx context.Context, p *store.Preview) (*task.PreviewSummary, error) {
	sum, released := &task.PreviewSummary{Digest: jsonvalue.Digest([]string{string(p.Agent)})}, map[string]bool{}
	for after := new(store.PartCursor); after != nil; {
		parts, next, err := s.store.ShownParts(ctx, p, store.PartPage{After: *after, Limit: partsAtOnce, Actions: actionsAtOnce})
		for i := 0; err == nil && i < len(parts); i++ {
			var shown model.Preview
			shown, err = joinShown(parts[i])
			sum.Digest = jsonvalue.Digest([]string{sum.Digest, shown.Digest, jsonvalue.Digest(parts[i].Plan)})
			addToSummary(sum, parts[i], shown, released)
		}
		if after = next; err != nil {
			return nil, err
		}
	}
	sum.Digest = sum.Digest[:16]
	return sum, nil
}

func addToSummary(sum *task.PreviewSummary, part store.PreviewPart, shown model.Preview, released map[string]bool) {
	if sum.Tally.Add(part.Tally.BatchTally, +1); part.Tally.Unreadable > 0 {
		sum.Unreadable.Add(string(part.Task))
	}
	if len(shown.First) > 0 || shown.FirstUnseen {
		sum.Unfinished.Add(shown.Task)
	}
	sum.ReleasesUnseen = sum.ReleasesUnseen || shown.ReleasesUnseen
	for _, other := range shown.ReleasesTasks {
		switch {
		case released[other]:
		case len(released) == maxReleasedCounted:
			sum.ReleasesUnseen = true
		default:
			released[other] = true
			sum.Released.Add(other)
		}
	}
	for _, item := range shown.Items {
		kind := task.OutlookCount{Outlook: string(item.Outcome), Waits: item.Waits, Dropped: item.Dropped}
		at := slices.IndexFunc(sum.Outlooks, func(c task.OutlookCount) bool {
			c.N = 0
			return c == kind
		})
		if at < 0 {
			at, sum.Outlooks = len(sum.Outlooks), append(sum.Outlooks, kind)
		}
		sum.Outlooks[at].N++
	}
}
