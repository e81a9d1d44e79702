package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// PreviewLifetime is how long a preview is kept.
const PreviewLifetime = 24 * time.Hour

// Preview is a batch's preview with how far it has come.
type Preview struct {
	task.BatchPreview
	Size, Tasks, Previewed int
}

// Selection stands for the actions of a window.
type Selection struct {
	Size        int
	Fingerprint string
}

// A selection's size and fingerprint, from the rows of `chosen`.
const selectionColumns = `count(*), count(*) || '/' || coalesce(sum(hashtextextended(id, 0)), 0)`

// choosing begins a statement with `chosen`, the actions of the window that the scope covers.
func choosing(tenant wire.Tenant, scope access.Scope, w Window) *selection {
	q := newSelect(`WITH chosen AS (SELECT id, task, created_at FROM writes r
WHERE tenant = ? AND kind = 'action' AND requester = ? AND state = ANY (?) AND created_at BETWEEN ? AND ?`, string(tenant), string(w.Agent), writeStates, w.Since, w.Until)
	q.within(scope, scopedWrites)
	q.add(`)`)
	return q
}

// Select sums up the actions of a window.
func (s *Store) Select(ctx context.Context, tenant wire.Tenant, scope access.Scope, w Window) (out Selection, err error) {
	q := choosing(tenant, scope, w)
	q.add(` SELECT ` + selectionColumns + ` FROM chosen`)
	err = s.read(ctx, q.sql, q.planned(), []any{&out.Size, &out.Fingerprint}, nil)
	return out, err
}

// AddPreview stores a preview, due at once, with a part for each task of its window.
func (s *Store) AddPreview(ctx context.Context, p task.BatchPreview, scope access.Scope) error {
	q := choosing(p.Tenant, scope, Window{Agent: p.Agent, Since: p.Since, Until: p.Until})
	q.add(`, parts AS (
    INSERT INTO preview_parts (tenant, preview, n, task, selected)
    SELECT ?, ?, row_number() OVER (ORDER BY max(created_at) DESC, max(id) DESC), task, array_agg(id) FROM chosen GROUP BY task RETURNING true)
INSERT INTO previews (tenant, id, agent, created_at, due, body, tasks, size, selection)
SELECT ?, ?, ?, ?, ?, ?, (SELECT count(*) FROM parts), `+selectionColumns+` FROM chosen`,
		string(p.Tenant), string(p.ID), string(p.Tenant), string(p.ID), string(p.Agent), p.CreatedAt, p.CreatedAt, encodeAs(batchFormat, p))
	return s.query(ctx, q.sql, q.planned(), nil, nil)
}

const previewSQL = `SELECT body, size, tasks, previewed FROM previews WHERE tenant = $1 AND created_at > $2`

func (s *Store) onePreview(ctx context.Context, sql string, tenant wire.Tenant, args ...any) (found *Preview, err error) {
	var p Preview
	var body []byte
	err = s.query(ctx, sql, append([]any{string(tenant), s.Now().Add(-PreviewLifetime)}, args...), []any{&body, &p.Size, &p.Tasks, &p.Previewed}, func() error {
		found = &p
		return decodeAs(batchFormat, body, &p.BatchPreview)
	})
	return found, err
}

// Preview returns a preview, or nil.
func (s *Store) Preview(ctx context.Context, tenant wire.Tenant, id task.PreviewID) (*Preview, error) {
	return s.onePreview(ctx, previewSQL+` AND id = $3`, tenant, string(id))
}

// PreviewOf returns the latest preview of those actions that has the digest, or nil.
func (s *Store) PreviewOf(ctx context.Context, tenant wire.Tenant, agent access.Subject, of Selection, digest string) (*Preview, error) {
	return s.onePreview(ctx, previewSQL+` AND digest = $3 AND agent = $4 AND selection = $5 ORDER BY created_at DESC LIMIT 1`, tenant, digest, string(agent), of.Fingerprint)
}

// FinishPreview stores a preview that has its summary or its failure.
func (s *Store) FinishPreview(ctx context.Context, job *Job, p task.BatchPreview) error {
	var digest *string
	if p.Summary != nil {
		digest = &p.Summary.Digest
	}
	const sql = `UPDATE previews SET due = NULL, lease = NULL, digest = $4, body = $5 WHERE tenant = $1 AND id = $2 AND lease = $3 RETURNING true`
	return s.leased(ctx, job, sql, digest, encodeAs(batchFormat, p))
}

// DeletePreview removes a preview, which also ends the work on it.
func (s *Store) DeletePreview(ctx context.Context, tenant wire.Tenant, id task.PreviewID) error {
	return s.query(ctx, `DELETE FROM previews WHERE tenant = $1 AND id = $2`, []any{string(tenant), string(id)}, nil, nil)
}

// ExpirePreviews removes those that are past their lifetime, one at a time.
func (s *Store) ExpirePreviews(ctx context.Context) error {
	const sql = `DELETE FROM previews WHERE (tenant, id) = (SELECT tenant, id FROM previews WHERE created_at <= $1 LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING true`
	for {
		var removed bool
		if err := s.query(ctx, sql, []any{s.Now().Add(-PreviewLifetime)}, []any{&removed}, nil); err != nil || !removed {
			return err
		}
	}
}

// ErasePreviews removes the reasons and versions that previews show of the tasks.
func (s *Store) ErasePreviews(ctx context.Context, tenant wire.Tenant, tasks []wire.TaskID) error {
	return s.query(ctx, `UPDATE preview_parts SET details = NULL WHERE task = ANY ($2) AND tenant = $1 AND details IS NOT NULL`, []any{string(tenant), strs(tasks)}, nil, nil)
}

// PreviewPart is a preview's share of one task.
type PreviewPart struct {
	N    int
	Task wire.TaskID
	// Selected are its actions in the window. Listed are those that the batch asks for; none, if the task could not be read.
	Selected []wire.WriteID
	Listed   []wire.WriteID
	// Assumes are other tasks' actions whose undo it takes to go through, and Stuck its own whose undo will not.
	Assumes  []wire.WriteID
	Stuck    []wire.WriteID
	Outlooks map[wire.WriteID]string
	Troubled bool
	// Shown is the answer, but for the Details that an erasure removes.
	Shown    json.RawMessage
	Details  json.RawMessage
	Plan     task.Shown
	Tally    task.PartTally
	Revision int64
}

const (
	ofPreview = ` FROM preview_parts WHERE tenant = $1 AND preview = $2`

	pendingPartsSQL = `SELECT n, task, selected` + ofPreview + ` AND n > $3 AND pending ORDER BY n LIMIT $4`
	shownColumns    = `SELECT n, task, troubled, cardinality(listed), shown, details, plan, tally`
	shownPartsSQL   = `(` + shownColumns + ofPreview + troubledParts + ` UNION ALL (` + shownColumns + ofPreview + otherParts
	outlooksSQL     = `
SELECT selected, outlooks FROM unnest($3::text[]) wanted (task),
LATERAL (SELECT tenant, preview, selected, outlooks FROM preview_parts WHERE task = wanted.task OFFSET 0) p WHERE tenant = $1 AND preview = $2`

	countPreviewedSQL  = `UPDATE previews SET previewed = least(tasks, previewed + $4) WHERE tenant = $1 AND id = $2 AND lease = $3`
	savePreviewPartSQL = `
UPDATE preview_parts SET pending = false, troubled = $5, revision = $6, listed = $7, assumes = $8, stuck = $9, outlooks = $10, shown = $11, details = $12, plan = $13, tally = $14
WHERE tenant = $1 AND preview = $2 AND n = $4 AND (SELECT lease FROM previews WHERE tenant = $1 AND id = $2) = $3`

	reopenPartsSQL = `
WITH reopened AS (
    UPDATE preview_parts SET pending = true WHERE tenant = $1 AND preview = $2 AND n = ANY (ARRAY(
        SELECT unnest(array_agg(n) FILTER (WHERE n IS NOT NULL)) FROM (
            SELECT unnest(assumes) AS action, n` + ofPreview + ` UNION ALL SELECT unnest(stuck), NULL` + ofPreview + `) mentions
        GROUP BY action HAVING bool_or(n IS NULL)))
    RETURNING true)
SELECT count(*) > 0 FROM reopened`
)

// PendingParts returns the next parts that are to be previewed.
func (s *Store) PendingParts(ctx context.Context, p *Preview, page PartPage) (parts []PreviewPart, err error) {
	pager := partPager{PartPage: page}
	var part PreviewPart
	var selected []string
	err = s.query(ctx, pendingPartsSQL, []any{string(p.Tenant), string(p.ID), page.After.Other, page.Limit}, []any{&part.N, &part.Task, &selected}, func() error {
		if part.Selected = writeIDs(selected); pager.takes(part.N, false, len(selected)) {
			parts = append(parts, part)
		}
		return nil
	})
	return parts, err
}

// Outlooks returns the preview's actions in the tasks, each with its outlook once that is known.
func (s *Store) Outlooks(ctx context.Context, p *Preview, tasks []wire.TaskID) (map[wire.WriteID]string, error) {
	outlooks := map[wire.WriteID]string{}
	if len(tasks) == 0 {
		return outlooks, nil
	}
	var selected []string
	var known []byte
	return outlooks, s.query(ctx, outlooksSQL, []any{string(p.Tenant), string(p.ID), strs(tasks)}, []any{&selected, &known}, func() error {
		if known != nil {
			return json.Unmarshal(known, &outlooks)
		}
		for _, id := range selected {
			outlooks[wire.WriteID(id)] = ""
		}
		return nil
	})
}

// SavePreviewParts stores parts that have been previewed.
func (s *Store) SavePreviewParts(ctx context.Context, job *Job, parts []PreviewPart) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var all pgx.Batch // it is one transaction
	all.Queue(countPreviewedSQL, string(job.Tenant), job.ID, job.lease, len(parts)).Exec(func(done pgconn.CommandTag) error {
		if done.RowsAffected() == 0 {
			return ErrLeaseLost
		}
		return nil
	})
	for _, p := range parts {
		all.Queue(savePreviewPartSQL, string(job.Tenant), job.ID, job.lease, p.N, p.Troubled, p.Revision, strs(p.Listed), strs(p.Assumes), strs(p.Stuck),
			text(p.Outlooks), string(p.Shown), string(p.Details), text(p.Plan), text(p.Tally))
	}
	return classify(s.pool.SendBatch(ctx, &all).Close())
}

// ReopenParts makes those parts pending again that have counted on an undo which will not go through, and reports whether there are any.
func (s *Store) ReopenParts(ctx context.Context, p *Preview) (reopened bool, err error) {
	err = s.query(ctx, reopenPartsSQL, []any{string(p.Tenant), string(p.ID)}, []any{&reopened}, nil)
	return reopened, err
}

// ShownParts returns a page of a preview's parts with what they show, their plans and tallies, and where the next page begins.
func (s *Store) ShownParts(ctx context.Context, p *Preview, page PartPage) (parts []PreviewPart, next *PartCursor, err error) {
	pager := partPager{PartPage: page}
	var row PreviewPart
	var listed int
	var shown, details, plan, tally []byte
	err = s.query(ctx, shownPartsSQL, pager.args(p.Tenant, string(p.ID)), []any{&row.N, &row.Task, &row.Troubled, &listed, &shown, &details, &plan, &tally}, func() error {
		if !pager.takes(row.N, row.Troubled, listed) {
			return nil
		}
		part := row
		part.Shown, part.Details = shown, details
		err := decodeUnlessNull(plan, &part.Plan)
		if err == nil {
			err = decodeUnlessNull(tally, &part.Tally)
		}
		parts = append(parts, part)
		return err
	})
	return parts, pager.next(), err
}
