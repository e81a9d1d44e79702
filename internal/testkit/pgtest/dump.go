package pgtest

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Rows returns the text of every row in the database's current schema, by table.
func Rows(t testing.TB, url string) map[string]string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	rows, _ := conn.Query(t.Context(), `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`) // CollectRows reports the error
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	all := map[string]string{}
	for i := 0; err == nil && i < len(tables); i++ {
		var text string
		err = conn.QueryRow(t.Context(), `SELECT coalesce(string_agg(r::text, E'\n' ORDER BY r::text), '') FROM `+pgx.Identifier{tables[i]}.Sanitize()+` r`).Scan(&text)
		all[tables[i]] = text
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// Holds reports that the text has the value plainly, in hexadecimal, or in base64 at any offset.
func Holds(text, value string) bool {
	found := strings.Contains(text, value) || strings.Contains(text, hex.EncodeToString([]byte(value)))
	for skip := range 3 {
		whole := value[skip : skip+(len(value)-skip)/3*3]
		found = found || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(whole)))
	}
	return found
}
