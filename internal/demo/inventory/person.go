package inventory

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"

	"github.com/jackc/pgx/v5"

	"example.com/guard/participant"
)

// Reservation returns one reservation as it is now.
func (s *System) Reservation(ctx context.Context, id string) (Reservation, error) {
	return find(ctx, s.pool, id, "")
}

// Reservations returns every reservation, oldest first.
func (s *System) Reservations(ctx context.Context) ([]Reservation, error) {
	rows, _ := s.pool.Query(ctx, `SELECT `+columns+` FROM reservations ORDER BY length(id), id`) // CollectRows reports the error
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Reservation])
}

// EditQty changes the quantity, as a person would. A refusal is a *participant.RefusalError.
func (s *System) EditQty(ctx context.Context, id string, qty int) (Reservation, error) {
	return s.edit(ctx, id, patch{Action: KindEdit, Qty: &qty})
}

// EditNote changes the note, as a person would. A refusal is a *participant.RefusalError.
func (s *System) EditNote(ctx context.Context, id, note string) (Reservation, error) {
	return s.edit(ctx, id, patch{Action: KindEdit, Note: &note})
}

func (s *System) edit(ctx context.Context, id string, change patch) (Reservation, error) {
	body, err := json.Marshal(change)
	if err != nil {
		return Reservation{}, err
	}
	w := httptest.NewRecorder()
	s.direct.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodPatch, "/teaching/reservations/"+url.PathEscape(id), bytes.NewReader(body)))
	if w.Code != http.StatusOK {
		var refusal participant.RefusalError
		if json.Unmarshal(w.Body.Bytes(), &refusal) != nil {
			return Reservation{}, fmt.Errorf("edit %q: status %d", id, w.Code)
		}
		return Reservation{}, &refusal
	}
	edited := Reservation{ETag: w.Header().Get("ETag")}
	err = json.Unmarshal(w.Body.Bytes(), &edited)
	return edited, err
}
