package inventory

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/guard/participant"
)

// Kind is what a write did. For a PATCH it is the body's `action`.
type Kind string

// The kinds.
const (
	KindReserve Kind = "reserve"
	KindAmend   Kind = "amend"
	KindCancel  Kind = "cancel"
	KindEdit    Kind = "edit"
	KindNotice  Kind = "notice"
)

// Who made a write that has no From header.
const (
	Person = "person" // an edit
	Client = "client" // any other
)

// Effect is one write that took effect, logged in the write's own transaction. Refusals and replays leave none.
type Effect struct {
	// Seq orders the effects on one object.
	Seq int64
	At  time.Time
	// Who is the request's From header, or else Person or Client.
	Who       string
	RequestID string
	// ForwardID is the `forwardRequestId` of a cancel.
	ForwardID string
	Object    string
	Kind      Kind
	IfMatch   string
	// Before and After hold the values and, as ETag, the versions. Before is zero for a create; both are for a notice.
	Before, After Reservation
	// Text is a notice's.
	Text string
}

func logEffect(ctx context.Context, tx pgx.Tx, r *participant.Request, e Effect) error {
	who := Client
	if e.Kind == KindEdit {
		who = Person
	}
	header := func(name string) string { return strings.ToValidUTF8(r.Header.Get(name), "\uFFFD") }
	_, err := tx.Exec(ctx, `
		INSERT INTO effects (who, request_id, forward_id, object, kind, if_match, version_before, version_after, before, after, text)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		cmp.Or(header("From"), who), r.ID, e.ForwardID, e.Object, e.Kind, header("If-Match"), e.Before.ETag, e.After.ETag, e.Before, e.After, e.Text)
	return err
}

// Effects returns the log, oldest first: of the given objects, or of all.
func (s *System) Effects(ctx context.Context, objects ...string) ([]Effect, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT seq, at, who, request_id, forward_id, object, kind, if_match, before, after, version_before, version_after, text
		FROM effects WHERE $1 OR object = ANY($2) ORDER BY seq`, len(objects) == 0, objects) // CollectRows reports the error
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (Effect, error) {
		var e Effect
		err := row.Scan(&e.Seq, &e.At, &e.Who, &e.RequestID, &e.ForwardID, &e.Object, &e.Kind, &e.IfMatch,
			&e.Before, &e.After, &e.Before.ETag, &e.After.ETag, &e.Text)
		return e, err
	})
}
