package inventory

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/jackc/pgx/v5"

	"example.com/guard/participant"
)

// State is where a reservation stands.
type State string

// The states.
const (
	Reserved  State = "reserved"
	Cancelled State = "cancelled"
)

// Reservation is units reserved for a task.
type Reservation struct {
	ID    string `json:"id"`
	Task  string `json:"task"`
	Qty   int    `json:"qty"`
	Note  string `json:"note"`
	State State  `json:"state"`
	// ETag is the version, with its quotes.
	ETag string `json:"-"`
}

const columns = `id, task, qty, note, state, etag`

type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// queryOne runs a query for one reservation.
func queryOne(ctx context.Context, db querier, sql string, args ...any) (Reservation, error) {
	rows, _ := db.Query(ctx, sql, args...) // CollectOneRow reports the error
	found, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Reservation])
	if errors.Is(err, pgx.ErrNoRows) {
		return Reservation{}, errNotFound
	}
	return found, err
}

var errNotFound = participant.Refuse(http.StatusNotFound, "not_found", "There is no such reservation.")

func find(ctx context.Context, db querier, id, lock string) (Reservation, error) {
	if !participant.IsText(id) {
		return Reservation{}, errNotFound
	}
	return queryOne(ctx, db, `SELECT `+columns+` FROM reservations WHERE id = $1 `+lock, id)
}

func invalid(detail string) error {
	return participant.Refuse(http.StatusUnprocessableEntity, "invalid_body", detail)
}

func read(ctx context.Context, tx pgx.Tx, r *participant.Request) (participant.Answer, error) {
	found, err := find(ctx, tx, r.PathValue("id"), "")
	return participant.Answer{ETag: found.ETag, Body: found}, err
}

func (s *System) reserve(ctx context.Context, tx pgx.Tx, r *participant.Request) (participant.Answer, error) {
	var in struct {
		Task string `json:"task"`
		Qty  int    `json:"qty"`
		Note string `json:"note"`
	}
	if err := r.Decode(&in); err != nil {
		return participant.Answer{}, err
	}
	if strings.TrimSpace(in.Task) == "" || in.Qty < 1 || !participant.IsText(in.Task+in.Note) {
		return participant.Answer{}, invalid("A reservation needs a `task`, a `qty` of 1 or more, and no NUL in its text.")
	}
	if err := s.take(ctx, tx, in.Qty); err != nil {
		return participant.Answer{}, err
	}
	made, err := queryOne(ctx, tx, `INSERT INTO reservations (task, qty, note, state) VALUES ($1, $2, $3, $4) RETURNING `+columns,
		in.Task, in.Qty, in.Note, Reserved)
	if err != nil {
		return participant.Answer{}, err
	}
	answer := participant.Answer{Status: http.StatusCreated, ETag: made.ETag, Body: made}
	return answer, logEffect(ctx, tx, r, Effect{Kind: KindReserve, Object: made.ID, After: made})
}

// patch is the body of a PATCH.
type patch struct {
	Action    Kind    `json:"action"`
	Qty       *int    `json:"qty,omitempty"`
	Note      *string `json:"note,omitempty"`
	ForwardID string  `json:"forwardRequestId,omitempty"`
}

// applyTo returns the reservation as the patch leaves it.
func (p patch) applyTo(r Reservation) (Reservation, error) {
	switch {
	case r.State != Reserved:
		return r, participant.Refuse(http.StatusConflict, "not_reserved", r.ID+" is no longer reserved.")
	case p.Action == KindCancel && p.Qty == nil && p.Note == nil:
		r.State = Cancelled
	case p.Action == KindAmend && p.Qty != nil && p.Note == nil:
	case p.Action == KindEdit && (p.Qty != nil || p.Note != nil):
	default:
		return r, invalid("The `action` must be cancel, amend with `qty`, or edit with `qty` or `note`.")
	}
	if p.Qty != nil {
		r.Qty = *p.Qty
	}
	if p.Note != nil {
		r.Note = *p.Note
	}
	if r.Qty < 1 || !participant.IsText(r.Note+p.ForwardID) {
		return r, invalid("A reservation needs a `qty` of 1 or more, and no NUL in its text.")
	}
	return r, nil
}

// reservedUnits is how many units the reservation keeps out of stock.
func (r Reservation) reservedUnits() int {
	if r.State == Reserved {
		return r.Qty
	}
	return 0
}

func (s *System) change(ctx context.Context, tx pgx.Tx, r *participant.Request) (participant.Answer, error) {
	var in patch
	if err := r.Decode(&in); err != nil {
		return participant.Answer{}, err
	}
	before, err := find(ctx, tx, r.PathValue("id"), "FOR UPDATE")
	if err != nil {
		return participant.Answer{}, err
	}
	if in.Action != KindEdit || r.Header.Get("If-Match") != "" { // a person may edit whatever is there
		if err := r.CheckVersion(before.ETag); err != nil {
			return participant.Answer{}, err
		}
	}
	after, err := in.applyTo(before)
	if err != nil {
		return participant.Answer{}, err
	}
	if err := s.take(ctx, tx, after.reservedUnits()-before.reservedUnits()); err != nil {
		return participant.Answer{}, err
	}
	after, err = queryOne(ctx, tx, `UPDATE reservations SET qty = $2, note = $3, state = $4, etag = DEFAULT WHERE id = $1 RETURNING `+columns,
		after.ID, after.Qty, after.Note, after.State)
	if err != nil {
		return participant.Answer{}, err
	}
	effect := Effect{Kind: in.Action, Object: after.ID, ForwardID: in.ForwardID, Before: before, After: after}
	return participant.Answer{ETag: after.ETag, Body: after}, logEffect(ctx, tx, r, effect)
}
