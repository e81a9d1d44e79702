package store

import (
	"context"
	"regexp"
	"strings"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// mentionPage is how many rows one statement looks through.
const mentionPage = 5000

// No index has the ids that are only inside a document, so these read every write and handoff of the tenant. Each gives the last id
// of its page, and the tasks that it found there. $5 matches the id as an object's, and $6 as an item's.
const (
	mentionsInWritesSQL = `
SELECT max(id), array_agg(DISTINCT task) FILTER (WHERE system = $3 AND (object = $4 OR body::text ~ $5
    OR strpos(body::text, '"parts":') > 0 AND body::text ~ $6 OR strpos(evidence::text, '"parts') > 0 AND evidence::text ~ $6))
FROM (SELECT * FROM writes WHERE tenant = $1 AND id > $2 ORDER BY id LIMIT $7) page`
	mentionsInHandoffsSQL = `
SELECT max(id), array_agg(DISTINCT task) FILTER (WHERE system = $3 AND (object = $4 OR body::text ~ $5 OR strpos(body::text, '"parts":') > 0 AND body::text ~ $6))
FROM (SELECT * FROM handoffs WHERE tenant = $1 AND id > $2 ORDER BY id LIMIT $7) page`
)

// TasksMentioning returns the tasks that may hold something of the record. The rules tell which do.
func (s *Store) TasksMentioning(ctx context.Context, tenant wire.Tenant, key task.RecordKey) (tasks []wire.TaskID, err error) {
	value := valuePattern(string(key.Object))
	for _, sql := range []string{mentionsInWritesSQL, mentionsInHandoffsSQL} {
		for last := new(""); last != nil; {
			var found []wire.TaskID
			args := []any{string(tenant), *last, string(key.System), historyKey(key.Object), `"(object|new_object|erased_with)":` + value, `"[iI][dD]"\s*:\s*` + value, mentionPage}
			if err := s.query(ctx, sql, args, []any{&last, &found}, nil); err != nil {
				return nil, err
			}
			tasks = append(tasks, found...)
		}
	}
	return tasks, nil
}

var plainRune = regexp.MustCompile(`[0-9A-Za-z_-]`)

// valuePattern matches a JSON string or number that has the text, however a system has escaped it.
func valuePattern(text string) string {
	const maxRunes = 64
	runes, end := []rune(text), `["\s,}]`
	if len(runes) > maxRunes {
		runes, end = runes[:maxRunes], ""
	}
	var pattern strings.Builder
	for _, r := range runes {
		if plainRune.MatchString(string(r)) {
			pattern.WriteRune(r)
		} else {
			pattern.WriteString(`(?:[^0-9A-Za-z]|\\.|\\u....|\\u....\\u....)`)
		}
	}
	return `"?` + pattern.String() + end
}

// TasksWithDeadLetters returns those that hold a message from the system.
func (s *Store) TasksWithDeadLetters(ctx context.Context, tenant wire.Tenant, system wire.SystemName) (tasks []wire.TaskID, err error) {
	const sql = `SELECT ARRAY(SELECT task FROM handoffs WHERE tenant = $1 AND system = $2 AND dead_letter)`
	err = s.query(ctx, sql, []any{string(tenant), string(system)}, []any{&tasks}, nil)
	return tasks, err
}
