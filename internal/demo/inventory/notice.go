package inventory

import (
	"context"
	"net/http"

	"github.com/jackc/pgx/v5"

	"example.com/guard/participant"
)

// Notice is a message to a customer. It cannot be undone.
type Notice struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

func notify(ctx context.Context, tx pgx.Tx, r *participant.Request) (participant.Answer, error) {
	var in struct {
		Text *string `json:"text"`
	}
	if err := r.Decode(&in); err != nil {
		return participant.Answer{}, err
	}
	if in.Text == nil || !participant.IsText(*in.Text) {
		return participant.Answer{}, invalid("A notice needs a `text`, with no NUL in it.")
	}
	var id string
	if err := tx.QueryRow(ctx, `INSERT INTO notices (text) VALUES ($1) RETURNING id`, in.Text).Scan(&id); err != nil {
		return participant.Answer{}, err
	}
	answer := participant.Answer{Status: http.StatusCreated, Body: map[string]string{"id": id}}
	return answer, logEffect(ctx, tx, r, Effect{Kind: KindNotice, Object: id, Text: *in.Text})
}

// Notices returns every notice, oldest first.
func (s *System) Notices(ctx context.Context) ([]Notice, error) {
	rows, _ := s.pool.Query(ctx, `SELECT id, text FROM notices ORDER BY length(id), id`) // CollectRows reports the error
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Notice])
}
