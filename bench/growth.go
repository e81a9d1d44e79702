package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"
)

// Growth compares a full database with one a tenth of its size.
type Growth struct {
	Writes   int `json:"writes"`
	Handoffs int `json:"open_handoffs"`
	// Throughput is the full database's over the small one's, by number of clients.
	Throughput map[int]float64 `json:"throughput_ratio"`
	Pages      []Page          `json:"pages"`
}

// Page is the median time of one list page in each database.
type Page struct {
	Path  string  `json:"path"`
	Small float64 `json:"small_ms"`
	Full  float64 `json:"full_ms"`
	Ratio float64 `json:"ratio"`
}

var pages = []string{
	"/v1/tasks", "/v1/tasks?state=partial", "/v1/actions", "/v1/actions?state=succeeded", "/v1/intents?state=conflict",
	"/v1/handoffs?state=open", "/v1/handoffs?owner=reservations", "/v1/handoffs?kind=conflict", "/v1/events",
}

func (r *harness) growth(ctx context.Context, writes int, p pace) (report Report, err error) {
	g := &Growth{Writes: writes, Handoffs: writes / 10, Throughput: map[int]float64{}}
	small, err := r.startFilledGuard(ctx, "small", writes/10)
	if err != nil {
		return report, err
	}
	full, err := r.startFilledGuard(ctx, "full", writes)
	if err != nil {
		return report, err
	}
	for _, path := range pages {
		var times [2][]time.Duration
		for i := range 20 * p.rounds {
			err := []*server{small, full}[i%2].withConn(ctx, func(c *conn) error {
				began := time.Now()
				err := c.do(http.MethodGet, path, "", "", http.StatusOK, `"items":[{`)
				times[i%2] = append(times[i%2], time.Since(began))
				return err
			})
			if err != nil {
				return report, err
			}
		}
		page := Page{Path: path, Small: percentile(times[0], 50), Full: percentile(times[1], 50)}
		page.Ratio = round(page.Full / page.Small)
		g.Pages = append(g.Pages, page)
	}
	for _, clients := range []int{1, manyClients} {
		rows, err := r.rows(ctx, succeeds, clients, p, full, small)
		if err != nil {
			return report, err
		}
		report.Rows, g.Throughput[clients] = append(report.Rows, rows...), round(rows[0].Rate/rows[1].Rate)
	}
	report.Growth = g
	return report, nil
}

// startFilledGuard starts a guard whose database holds that many settled writes, and a tenth as many open handoffs.
// The guard makes one completed task and one in conflict, of two writes each; SQL copies their rows.
func (r *harness) startFilledGuard(ctx context.Context, name string, writes int) (*server, error) {
	s, err := r.startGuard(ctx, name)
	if err != nil {
		return nil, err
	}
	err = s.withConn(ctx, func(c *conn) error {
		return cmp.Or(
			c.reserve("SEED-done", "SEED-a", 1), c.reserve("SEED-done", "SEED-b", 2), c.do(http.MethodPost, "/v1/tasks/SEED-done/completion", "", "", http.StatusOK, ""),
			c.reserve("SEED-open", "SEED-c", edited), c.undo("SEED-c", "conflict"))
	})
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(s.awaitSeals(ctx), execAll(ctx, s.db, fmt.Sprintf(copySeeds, writes/2), "VACUUM ANALYZE")); err != nil {
		return nil, err
	}
	return s, s.settle(ctx)
}

const copySeeds = `
SET session_replication_role = replica;
CREATE TEMPORARY TABLE copies AS
    SELECT n, left(md5(n::text), 16) AS name, CASE n %% 5 WHEN 0 THEN 'SEED-open' ELSE 'SEED-done' END AS seed, (%[1]d - n) * interval '1 second' AS age
    FROM generate_series(1, %[1]d) n;
CREATE FUNCTION pg_temp.copy(text, name text) RETURNS text LANGUAGE sql AS $$ SELECT replace(replace($1, 'SEED', name), 'ho-', 'ho-' || name) $$;
INSERT INTO tasks (tenant, id, revision, state, owner, systems, created_at, updated_at, due, body)
    SELECT tenant, pg_temp.copy(id, name), revision, state, owner, systems, created_at - age, updated_at - age, due, pg_temp.copy(body::text, name)::json
    FROM copies JOIN tasks ON id = seed;
INSERT INTO writes (tenant, id, task, revision, kind, state, system, task_owner, requester, digest, action, claim, source, created_at, due, body, evidence)
    SELECT tenant, pg_temp.copy(id, name), pg_temp.copy(task, name), revision, kind, state, system, task_owner, requester, digest, pg_temp.copy(action, name),
        md5(claim || name), source, created_at - age, due, pg_temp.copy(body::text, name)::json, pg_temp.copy(evidence::text, name)::json
    FROM copies JOIN writes ON task = seed;
INSERT INTO handoffs (tenant, id, task, revision, state, kind, system, systems, task_owner, owner, object, dead_letter, created_at, next_check_at, due, body)
    SELECT tenant, pg_temp.copy(id, name), pg_temp.copy(task, name), revision, state, kind, system, systems, task_owner, owner, pg_temp.copy(object, name),
        dead_letter, created_at - age, next_check_at, due, pg_temp.copy(body::text, name)::json
    FROM copies JOIN handoffs ON task = seed;
INSERT INTO events (tenant, position, seq, task, task_owner, systems, at, body)
    SELECT tenant, position, seq + n, pg_temp.copy(task, name), task_owner, systems, at - age, pg_temp.copy(body::text, name)::json
    FROM copies JOIN events ON task = seed`
