package console

import (
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/model"
)

// maxConcurrentReads is how many records one form reads at a time.
const maxConcurrentReads = 8

// reread reads the record once more, so that nobody decides on values that have changed since their page was drawn.
// For a group it reads its members' records. It returns the handoff with the ETag to decide on, and a closed one as it is.
func (req *pageRequest) reread(id, etag string) (model.Handoff, error) {
	shown, err := req.service.GetHandoff(req.ctx(), req.caller(), id)
	if err != nil || shown.State == model.HandoffStateClosed {
		return shown, err
	}
	if err := req.rereadMembers(shown); err != nil { // first, because what they find changes the group's ETag
		return shown, err
	}
	now, err := req.service.RefreshHandoff(req.ctx(), req.caller(), id)
	if err == nil && (shown.Etag != etag || now.Etag != etag && !onlyVolatileChanges(shown, now)) {
		err = refusal.New(refusal.Stale, "handoff_changed", "The handoff has changed since it was shown.")
	}
	return now, err
}

// onlyVolatileChanges reports that a read changed nothing but fields outside the action's scope, under the same version.
// Some systems stamp a record whenever it is read, and such a handoff could otherwise never be decided.
func onlyVolatileChanges(a, b model.Handoff) bool {
	sameField := func(x, y model.FieldDiff) bool {
		return x.Field == y.Field && (!x.InScope || jsonvalue.Equal(x.Current, y.Current))
	}
	sameRecord := !a.CurrentReadAt.IsZero() && !b.CurrentReadAt.IsZero() && a.CurrentVersion == b.CurrentVersion && slices.EqualFunc(a.Diff, b.Diff, sameField)
	sameGroup := len(a.Members) > 0 && slices.Equal(a.Members, b.Members)
	return (sameRecord || sameGroup) && a.Owner == b.Owner && a.Assignee == b.Assignee && len(a.Notes) == len(b.Notes)
}

// rereadMembers rereads those of a group's members that the page showed.
func (req *pageRequest) rereadMembers(group model.Handoff) error {
	var reads errgroup.Group
	reads.SetLimit(maxConcurrentReads)
	for _, id := range group.Members {
		if etag := req.form.Get("member:" + id); etag != "" {
			reads.Go(func() error {
				_, err := req.reread(id, etag)
				return err
			})
		}
	}
	return reads.Wait()
}
