package store

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/seal"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// History reads one tenant's events, evidence, decisions and seals, in a transaction.
type History struct {
	tenant wire.Tenant
	tx     pgx.Tx
}

func (h History) each(ctx context.Context, sql string, args, dest []any, each func() error) error {
	rows, _ := h.tx.Query(ctx, sql, append([]any{string(h.tenant)}, args...)...) // ForEachRow reports the error
	_, err := pgx.ForEachRow(rows, dest, each)
	return err
}

// EventRow is the events that one commit added to one task. Its Position has no Index.
type EventRow struct {
	Position Position
	Task     wire.TaskID
	At       time.Time
	Events   []task.Event
	// Damage is why the events cannot be read.
	Damage error
}

// Entry returns one of the row's events.
func (r *EventRow) Entry(i int) Entry {
	e := Entry{Event: r.Events[i], Position: Position{r.Position.Commit, r.Position.Row, i + 1}, Task: r.Task}
	e.At = r.At.UTC()
	return e
}

const (
	rowColumns   = `position, seq, task, at, body`
	rowsAfterSQL = `SELECT ` + rowColumns + ` FROM events WHERE tenant = $1 AND (position, seq) > ($2, $3) AND position < $4 ORDER BY position, seq LIMIT $5`
)

// beforeAll is a position before any row, even one that the guard would not write.
var beforeAll = Position{Commit: math.MinInt64, Row: math.MinInt32}

func (h History) rows(ctx context.Context, sql string, args []any, each func(*EventRow) error) error {
	var row EventRow
	var body []byte
	return h.each(ctx, sql, args, []any{&row.Position.Commit, &row.Position.Row, (*string)(&row.Task), &row.At, &body}, func() error {
		own := row
		if own.Damage = unmarshal(body, &own.Events); own.Damage != nil {
			own.Events = nil
		}
		return each(&own)
	})
}

// EachRow calls each with every row of events, in the order of the feed. No query is open meanwhile.
func (h History) EachRow(ctx context.Context, each func(*EventRow) error) error {
	const rowsAtOnce = 1000
	for after := beforeAll; ; {
		var page []*EventRow
		err := h.rows(ctx, rowsAfterSQL, []any{after.Commit, after.Row, int64(math.MaxInt64), rowsAtOnce}, func(row *EventRow) error {
			page, after = append(page, row), row.Position
			return nil
		})
		for i := 0; err == nil && i < len(page); i++ {
			err = each(page[i])
		}
		if err != nil || len(page) < rowsAtOnce {
			return err
		}
	}
}

// RowsAt calls each with the rows that hold the events at the positions.
func (h History) RowsAt(ctx context.Context, at []seal.Position, each func(*EventRow) error) error {
	commits, rows := make([]int64, len(at)), make([]int, len(at))
	for i, p := range at {
		commits[i], rows[i] = p.Commit, p.Row
	}
	return h.rows(ctx, `SELECT e.* FROM unnest($2::bigint[], $3::integer[]) n (p, s),
LATERAL (SELECT `+rowColumns+` FROM events WHERE tenant = $1 AND position = n.p AND seq = n.s OFFSET 0) e`, []any{commits, rows}, each)
}

// Notices of erasure and retention are found by their text, since events have no column for their type.
const removalsSQL = `SELECT ` + rowColumns + ` FROM events WHERE tenant = $1 AND (position, seq) > ($2, $3)
    AND (strpos(body::text, '"type":"` + string(task.EventErased) + `"') > 0 OR strpos(body::text, '"type":"` + string(task.EventRetired) + `"') > 0)`

// UnsealedRemovals calls each with the rows that tell of erasure or retention, and are not sealed yet.
func (h History) UnsealedRemovals(ctx context.Context, each func(*EventRow) error) error {
	head, err := h.Head(ctx)
	if err != nil {
		return err
	}
	return h.rows(ctx, removalsSQL, []any{head.ThroughCommit, head.ThroughRow}, each)
}

// Held is an action's evidence or a handoff's decision. With neither, it cannot be read.
type Held struct {
	Task     wire.TaskID
	ID       string
	Evidence *task.Evidence
	Decision *task.Resolution
}

// A row that the guard would no longer show counts as gone.
const reachable = `r.state <> 'retired' AND (SELECT t.state <> 'retired' FROM tasks t WHERE t.tenant = $1 AND t.id = r.task)`

// held gives the rows with the ids, or all for nil. decode reports whether a row has anything to give.
func (h History) held(ctx context.Context, table, columns, filter string, ids []string, decode func(into *Held, document, outline []byte) (bool, error), each func(Held) error) error {
	sql, args := `SELECT task, id, `+columns+` FROM `+table+` r WHERE tenant = $1 AND `+reachable+` AND `+filter, []any{}
	if ids != nil {
		sql, args = `SELECT found.* FROM unnest($2::text[]) n (wanted), LATERAL (`+sql+` AND id = wanted OFFSET 0) found`, []any{ids}
	}
	var row Held
	var document, outline []byte
	return h.each(ctx, sql, args, []any{(*string)(&row.Task), &row.ID, &document, &outline}, func() error {
		own := row
		switch found, err := decode(&own, document, outline); {
		case errors.Is(err, ErrNewerFormat):
			return err
		case err != nil:
			return each(row)
		case found:
			return each(own)
		}
		return nil
	})
}

var errDisagrees = errors.New("the row disagrees with itself")

// Evidence calls each with the evidence of the actions, or of all for nil.
func (h History) Evidence(ctx context.Context, actions []string, each func(Held) error) error {
	return h.held(ctx, "writes", "evidence, evidence_outline", "(evidence IS NOT NULL OR evidence_outline IS NOT NULL)", actions, func(into *Held, whole, outline []byte) (bool, error) {
		var err error
		if into.Evidence, err = decodeEvidence(whole); err != nil || outline == nil {
			return true, err
		}
		// Rules read the outline in place of large evidence, so it must say the same.
		var brief task.Evidence
		err = decodeAs(taskFormat, outline, &brief)
		if err == nil && text(brief) != text(into.Evidence.Outline(nil)) {
			err = errDisagrees
		}
		return true, err
	}, each)
}

// Decisions calls each with the decisions on the handoffs, or on all for nil.
func (h History) Decisions(ctx context.Context, handoffs []string, each func(Held) error) error {
	return h.held(ctx, "handoffs", "body, NULL::json", "true", handoffs, func(into *Held, body, _ []byte) (bool, error) {
		var handoff task.Handoff
		err := decodeAs(taskFormat, body, &handoff)
		if into.Decision = handoff.Resolution; err == nil && string(handoff.ID) != into.ID {
			err = errDisagrees
		}
		return into.Decision != nil, err
	}, each)
}

// Sealed reports that the schema has seals. That of an earlier release has none.
func (h History) Sealed(ctx context.Context) (sealed bool, err error) {
	err = h.tx.QueryRow(ctx, `SELECT to_regclass('seals') IS NOT NULL`).Scan(&sealed)
	return sealed, err
}

const headColumns = `number, sealed_at, through_position, through_seq, released, lost, hash, key, signature`

func (h History) blocks(ctx context.Context, sql string, args ...any) (blocks []*seal.Block, err error) {
	b := seal.Block{Checkpoint: seal.Checkpoint{Tenant: h.tenant}}
	dest := []any{
		&b.Number, &b.SealedAt, &b.ThroughCommit, &b.ThroughRow, &b.Released, &b.Lost, (*[]byte)(&b.Hash), (*[]byte)(&b.Key), (*[]byte)(&b.Signature), &b.Leaves, &b.Salts,
	}
	err = h.each(ctx, sql, args, dest, func() error {
		b.SealedAt = b.SealedAt.UTC()
		blocks = append(blocks, new(b))
		return nil
	})
	return blocks, err
}

// Head returns the last block without its leaves. That of an empty chain has the number 0.
func (h History) Head(ctx context.Context) (*seal.Block, error) {
	last, err := h.blocks(ctx, `SELECT `+headColumns+`, NULL::bytea, NULL::bytea FROM seals WHERE tenant = $1 ORDER BY number DESC LIMIT 1`)
	if len(last) == 0 {
		return &seal.Block{ThroughCommit: beforeAll.Commit, ThroughRow: beforeAll.Row}, err
	}
	return last[0], err
}

// Blocks calls each with every block, in order. No query is open meanwhile.
func (h History) Blocks(ctx context.Context, each func(*seal.Block) error) error {
	const blocksAtOnce = 32
	for after := int64(math.MinInt64); ; {
		page, err := h.blocks(ctx, `SELECT `+headColumns+`, leaves, salts FROM seals WHERE tenant = $1 AND number > $2 ORDER BY number LIMIT $3`, after, blocksAtOnce)
		for i := 0; err == nil && i < len(page); i++ {
			after, err = page[i].Number, each(page[i])
		}
		if err != nil || len(page) < blocksAtOnce {
			return err
		}
	}
}
