package sealer_test

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/seal"
	"example.com/guard/internal/service/sealer"
	"example.com/guard/internal/store"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/wire"
)

const (
	editEvidence = `UPDATE writes SET evidence = replace(evidence::text, $2, $3)::json WHERE id = $1`
	editDecision = `UPDATE handoffs SET body = jsonb_set(body::jsonb, ARRAY['1', 'resolution', $2], to_jsonb($3::text))::json WHERE task = $1`
)

func evidenceOf(action string) string {
	return fmt.Sprintf("the evidence of action %q in task %q", action, action[strings.Index(action, "-")+1:])
}

func (w *world) decisionIn(task string) string {
	return fmt.Sprintf("the decision on handoff %q in task %q", query[string](w, `SELECT id FROM handoffs WHERE task = $1`, task), task)
}

func TestTamperingInTheDatabase(t *testing.T) {
	w := start(t, guardtest.Options{})
	w.work()
	t1 := query[int64](w, `SELECT min(position) FROM events WHERE task = 't1'`)
	event := fmt.Sprintf(`event %d-1-1 in task "t1"`, t1)
	row := fmt.Sprint(" WHERE position = ", t1)
	restore := w.save()

	for _, c := range []struct{ sql, want string }{
		{`UPDATE events SET body = replace(body::text, 'agent-1', 'agent-2')::json` + row, event + " was changed"},
		{`UPDATE events SET at = at - interval '1 microsecond'` + row, event + " was changed"},
		{`UPDATE events SET task = 't2'` + row, event + " was changed"},
		{`DELETE FROM events WHERE task = 't1'`, event + " was removed"},
		{`DELETE FROM events`, "was removed"},
		{`INSERT INTO events SELECT tenant, position, 2, task, task_owner, systems, at, body FROM events` + row, fmt.Sprintf(`event %d-2-1 in task "t1" was inserted`, t1)},
		{`UPDATE events SET position = (SELECT max(position) + 1 FROM events)` + row, event + " was reordered"},

		{`UPDATE writes SET evidence = replace(evidence::text, '"qty":2', '"qty":3')::json WHERE id = 'reserve-t1'`, evidenceOf("reserve-t1") + " was changed"},
		{`UPDATE writes SET evidence = replace(evidence::text, 'Hello', 'Goodbye')::json WHERE id = 'report-t2'`, evidenceOf("report-t2") + " was changed"},
		{`UPDATE writes SET evidence = evidence_erased(evidence) WHERE id = 'reserve-t1'`, evidenceOf("reserve-t1") + " was changed: a value was blanked, and no record.erased event covers that"},
		{`DELETE FROM tasks WHERE id = 't2'`, evidenceOf("report-t2") + " was removed"},
		{`DELETE FROM writes WHERE id = 'report-t2'`, evidenceOf("report-t2") + " was removed"},
		{`UPDATE writes SET evidence = (SELECT evidence FROM writes WHERE id = 'report-t2') WHERE id = 'held-t6'`, evidenceOf("held-t6") + " was inserted"},

		{`UPDATE handoffs SET body = replace(body::text, 'asked for 3', 'asked for 4')::json`, w.decisionIn("t1") + " was changed"},
		{`UPDATE handoffs SET body = replace(body::text, 'ticket-t4', '[erased]')::json`, w.decisionIn("t4") + " was changed: a value was blanked"},
		{`UPDATE events SET body = regexp_replace(body::text, '[^"]*` + reasonFor("t4") + `[^"]*', '[erased]')::json`, `in task "t4" was changed: a value was blanked`},
		{`DELETE FROM handoffs WHERE task = 't4'`, w.decisionIn("t4") + " was removed"},
		{`UPDATE handoffs SET body = jsonb_set(body::jsonb, '{1,resolution}', (SELECT body::jsonb #> '{1,resolution}' FROM handoffs WHERE task = 't1'))::json WHERE task = 't5'`, w.decisionIn("t5") + " was inserted"},

		{`UPDATE seals SET sealed_at = sealed_at + interval '1 second' WHERE number = 3`, "block 3, which begins with event"},
		{`UPDATE seals SET released = true WHERE number = 1`, "block 1, which begins with event"},
		{`UPDATE seals SET signature = (SELECT signature FROM seals WHERE number = 2) WHERE number = 3`, "did not make its signature"},
		{`UPDATE seals SET key = NULL, signature = NULL WHERE number >= 3`, "block 3, which begins with event"},
		{`UPDATE seals SET salts = '' WHERE number = (SELECT min(number) FROM seals WHERE salts <> '')`, "its leaves or salts cannot be read"},
		{`DELETE FROM seals WHERE number = 3`, "block 3 was removed or reordered: block 4 is in its place"},
	} {
		w.exec(c.sql)
		w.verifyBoth().exit(1, "is NOT as it was sealed", c.want)
		restore()
	}

	// An export cannot show these.
	for _, c := range []struct{ sql, want string }{
		{`UPDATE tasks SET state = 'retired' WHERE id = 't2'`, evidenceOf("report-t2") + " was removed"},
		{`UPDATE writes SET state = 'retired' WHERE id = 'report-t2'`, evidenceOf("report-t2") + " was removed"},
		{`UPDATE events SET body = '{}'` + row, event + " was changed"},
		{`UPDATE writes SET evidence = '[8,7]' WHERE id = 'reserve-t1'`, evidenceOf("reserve-t1") + " was changed"},
		{`UPDATE writes SET evidence = replace(evidence::text, '"note":""', '"note":"x"')::json WHERE id = 'amend-t0'`, evidenceOf("amend-t0") + " was changed"},
		{`UPDATE writes SET evidence_outline = '[8,{"object":"RES-1","source":"observed"}]' WHERE id = 'reserve-t1'`, evidenceOf("reserve-t1") + " was changed"},
	} {
		w.exec(c.sql)
		w.verify().exits(1, c.want)
		restore()
	}
	w.exec(`UPDATE writes SET evidence = NULL WHERE id = 'amend-t0'`)
	w.verify().exits(1, evidenceOf("amend-t0")+" was removed")
	w.verifyFile(w.export()).exits(1, evidenceOf("reserve-t0")+" was removed", "The export has 1 lines of kind unreadable_task")
	restore()
	w.verifyBoth().exit(0, intact)
}

func TestAnEditIsNotMadeGoodByBeingSealedAgain(t *testing.T) {
	w := start(t, guardtest.Options{})
	w.kept("task")
	w.seal()
	w.exec(editEvidence, "reserve-task", `"qty":2`, `"qty":3`)
	w.exec(`INSERT INTO events SELECT tenant, pg_current_xact_id()::text::bigint + (SELECT shift FROM feed), 0, task, task_owner, systems, now(), body
FROM events WHERE strpos(body::text, 'action.succeeded') > 0`)
	w.seal()
	w.verifyBoth().exit(1, evidenceOf("reserve-task")+" was changed")
}

// A tampering changes one task, or that and a later one. Verify must then say want.
type tampering struct {
	tasks []string
	want  string
	apply func()
}

type eventRow struct {
	Position int64
	Seq      int
	Task     string
	Body     []map[string]json.RawMessage
}

func pick[T any](random *rand.Rand, all ...T) T { return all[random.IntN(len(all))] }

func (w *world) tamperWithEvents(random *rand.Rand, rows []eventRow) tampering {
	at := random.IntN(len(rows) - 1)
	row, next := rows[at], rows[at+1]
	var body []map[string]json.RawMessage
	must(w.t, json.Unmarshal(jsonvalue.Must(row.Body), &body))
	i, fault := random.IntN(len(body)), pick(random, seal.Changed, seal.Removed, seal.Inserted, seal.Reordered)
	t := tampering{tasks: []string{row.Task}, apply: func() {
		w.exec(`UPDATE events SET body = $2::text::json WHERE position = $1`, row.Position, string(jsonvalue.Must(body)))
	}}
	switch {
	case fault == seal.Changed:
		body[i][pick(random, "type", "system", "actor", "action", "intent", "handoff", "outcome", "reason")] = jsonvalue.Must("forged")
	case fault == seal.Removed:
		body = slices.Delete(body, i, i+1)
	case fault == seal.Inserted:
		i = random.IntN(len(body) + 1)
		body = slices.Insert(body, i, map[string]json.RawMessage{"type": jsonvalue.Must("forged")})
	case i+1 < len(body):
		body[i], body[i+1] = body[i+1], body[i]
	default:
		i, t.tasks = 0, append(t.tasks, next.Task)
		t.apply = func() {
			w.exec(`UPDATE events e SET task = o.task, at = o.at, body = o.body FROM events o WHERE e.position IN ($1, $2) AND o.position = $1 + $2 - e.position`, row.Position, next.Position)
		}
	}
	t.want = fmt.Sprintf("event %d-%d-%d in task %q was %s", row.Position, row.Seq, i+1, row.Task, fault)
	return t
}

func (w *world) tamperWithEvidence(random *rand.Rand) tampering {
	actions := []string{"amend-t0", "reserve-t1", "report-t2", "report-t3", "reserve-t4", "reserve-t5", "reserve-t7"}
	i := random.IntN(len(actions) - 1)
	action, later := actions[i], pick(random, actions[i+1:]...)
	tasks := []string{action[len(action)-2:], later[len(later)-2:]}
	edit := pick(random, [2]string{`"object":"`, `"object":"X`}, [2]string{`"written":{`, `"written":{"forged":1,`})
	// With evidence missing, an export lacks the whole task, so only the task's first is named in both.
	first := strings.Replace(action, "amend", "reserve", 1)
	return pick(random,
		tampering{tasks[:1], evidenceOf(action) + " was changed", func() { w.exec(editEvidence, action, edit[0], edit[1]) }},
		tampering{tasks[:1], evidenceOf(first) + " was removed", func() { w.exec(`UPDATE writes SET evidence = NULL WHERE id = $1`, first) }},
		tampering{tasks, evidenceOf(action) + " was reordered: in its place is " + evidenceOf(later), func() {
			w.exec(`UPDATE writes w SET evidence = o.evidence FROM writes o WHERE w.id IN ($1, $2) AND o.id IN ($1, $2) AND o.id <> w.id`, action, later)
		}})
}

func (w *world) tamperWithDecisions(random *rand.Rand) tampering {
	task, field := pick(random, "t1", "t4"), pick(random, "decision", "reason", "reference", "remaining", "by")
	return pick(random,
		tampering{[]string{task}, w.decisionIn(task) + " was changed", func() { w.exec(editDecision, task, field, "forged") }},
		tampering{[]string{task}, w.decisionIn(task) + " was removed", func() {
			w.exec(`UPDATE handoffs SET body = (body::jsonb #- '{1,resolution}')::json WHERE task = $1`, task)
		}},
		tampering{[]string{"t1", "t4"}, w.decisionIn("t1") + " was reordered: in its place is " + w.decisionIn("t4"), func() {
			w.exec(`UPDATE handoffs h SET body = jsonb_set(h.body::jsonb, '{1,resolution}', o.body::jsonb #> '{1,resolution}')::json
FROM handoffs o WHERE h.state = 'closed' AND o.state = 'closed' AND o.id <> h.id`)
		}})
}

// tamperWithBlocks takes a block that begins a task.
func (w *world) tamperWithBlocks(random *rand.Rand) tampering {
	task := pick(random, "t1", "t2", "t3", "t4", "t5", "t6")
	n := query[int](w, `SELECT min(number) FROM seals WHERE through_position >= (SELECT min(position) FROM events WHERE task = $1)`, task)
	invalid, bit := fmt.Sprintf("block %d", n), random.IntN(256)
	column := pick(random, "leaves", "hash", "key", "signature")
	sql := pick(random,
		fmt.Sprintf(`UPDATE seals SET %s = set_bit(%[1]s, %d, 1 - get_bit(%[1]s, %[2]d)) WHERE number = %d`, column, bit, n),
		fmt.Sprintf(`DELETE FROM seals WHERE number = %d`, n),
		fmt.Sprintf(`UPDATE seals SET number = -number WHERE number IN (%d, %[1]d + 1); UPDATE seals SET number = 2 * %[1]d + 1 + number WHERE number < 0`, n),
		fmt.Sprintf(`UPDATE seals SET number = -number WHERE number >= %d; UPDATE seals SET number = 1 - number WHERE number < 0;
INSERT INTO seals SELECT tenant, %[1]d, sealed_at, through_position, through_seq, released, lost, hash, key, signature, leaves, salts FROM seals WHERE number = 1`, n))
	return tampering{[]string{task}, invalid, func() { w.exec(sql) }}
}

// Each round tampers with up to three tasks, in no order, and the earliest must be named.
func TestTheFirstOfAnyTamperingsIsNamed(t *testing.T) {
	w := start(t, guardtest.Options{})
	w.work()
	found, _ := w.db.Query(t.Context(), `SELECT position, seq, task, body FROM events WHERE task <> '' ORDER BY position`) // CollectRows reports the error
	rows, err := pgx.CollectRows(found, pgx.RowToStructByPos[eventRow])
	must(t, err)
	pool, err := store.Connect(t.Context(), w.Config.DatabaseURL, 1)
	must(t, err)
	defer pool.Close()
	keys, restore := w.publicKeys(), w.save()
	key, err := seal.ParseKey(keys)
	must(t, err)

	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		var chosen []tampering
		var taken []string
		for range 1 + random.IntN(3) {
			events := w.tamperWithEvents(random, rows)
			next := pick(random, events, events, w.tamperWithEvidence(random), w.tamperWithDecisions(random), w.tamperWithBlocks(random))
			if strings.HasPrefix(next.want, "block") {
				next.tasks = append(next.tasks, "the numbers of blocks")
			}
			if !slices.ContainsFunc(next.tasks, func(task string) bool { return slices.Contains(taken, task) }) {
				chosen, taken = append(chosen, next), append(taken, next.tasks...)
			}
		}
		for _, c := range chosen {
			c.apply()
		}
		first := slices.MinFunc(chosen, func(a, b tampering) int { return strings.Compare(a.tasks[0], b.tasks[0]) })
		want := first.want
		// What was sealed after a bad block is not known, so a record from there is just another value.
		if name, _, swapped := strings.Cut(want, " was reordered: in its place"); swapped &&
			slices.ContainsFunc(chosen, func(c tampering) bool { return strings.HasPrefix(c.want, "block") && c.tasks[0] < first.tasks[1] }) {
			want = name + " was changed"
		}
		t.Logf("seed %d changes %s", seed, taken)
		outcomes{w.verify(), offline(t, "verify", w.file(w.export()), "--public-key", keys)}.exit(1, "First problem: "+want)

		// A large history is read in several passes.
		must(t, store.ReadSnapshot(t.Context(), pool, wire.Tenant(tenant), func(s *store.Snapshot) error {
			report, err := seal.Verify(sealer.Source(t.Context(), s), seal.Trust{Tenant: s.Tenant, Keys: []ed25519.PublicKey{key}, PassRecords: 5})
			if report.Problem == nil || !strings.HasPrefix(report.Problem.Text, want) {
				t.Fatalf("in passes: %+v, want %s", report.Problem, want)
			}
			return err
		}))
		restore()
	}
}

func TestTamperingWithEachLineOfAnExport(t *testing.T) {
	w := start(t, guardtest.Options{})
	w.work()
	export, key := w.export(), w.publicKeys()
	lines := slices.Collect(strings.Lines(export))
	caught := func(want string, from, to int, with ...string) {
		t.Helper()
		text := strings.Join(slices.Concat(lines[:from], with, lines[to:]), "")
		offline(t, "verify", w.file(text), "--public-key", key).exits(1, "First problem: "+want)
	}
	edited := func(line, pattern, with string) string {
		t.Helper()
		changed := regexp.MustCompile(pattern).ReplaceAllString(line, with)
		if changed == line {
			t.Fatalf("there is no %s in %s", pattern, line)
		}
		return changed
	}
	tried := map[string]int{}
	for i, text := range lines[:len(lines)-1] {
		var line struct {
			Record string
			Data   struct {
				ID, Task             string
				Block                int
				Evidence, Resolution json.RawMessage
			}
		}
		must(t, json.Unmarshal([]byte(text), &line))
		sameKindFollows := i+1 < len(lines) && lines[i+1][:16] == text[:16]
		switch d := line.Data; {
		case line.Record == "event" && d.Task != "" && i%3 == 0:
			name := fmt.Sprintf("event %s in task %q was ", d.ID, d.Task)
			caught(name+"changed", i, i+1, edited(text, `"at":"2`, `"at":"1`))
			caught(name+"changed", i, i+1, edited(text, `"type":`, `"type":"forged","type":`))
			caught(name+"removed", i, i+1)
			caught(name+"inserted", i, i, text)
			if sameKindFollows {
				caught(name+"reordered", i, i+2, lines[i+1], text)
			}
		case line.Record == "seal" && sameKindFollows:
			name := fmt.Sprint("block ", d.Block)
			caught(name, i, i+1, edited(text, `"through_row":\d+`, `"through_row":99`))
			caught(name+" was removed or reordered", i, i+1)
			caught(name+" was removed or reordered", i, i+2, lines[i+1], text)
			caught(fmt.Sprint("block ", d.Block+1), i, i, text)
		case line.Record == "action" && d.Evidence != nil:
			caught(evidenceOf(d.ID)+" was changed", i, i+1, edited(text, `"written":\{`, `"written":{"a":1,`))
			caught(evidenceOf(d.ID)+" was changed", i, i+1, edited(text, `"evidence":\{`, `"evidence":{"Object":"forged",`))
			caught(evidenceOf(d.ID)+" was inserted", i, i, text)
			caught(evidenceOf(d.ID), i, i+1)
		case line.Record == "handoff" && d.Resolution != nil:
			caught(w.decisionIn(d.Task)+" was inserted", i, i, text)
			caught(w.decisionIn(d.Task)+" was changed", i, i+1, edited(text, `"by":"owner-1"`, `"by":"owner-2"`))
			caught(w.decisionIn(d.Task)+" was removed", i, i+1)
			caught(evidenceOf("reserve-"+d.Task)+" was changed", i, i+1, edited(text, `"written":\{`, `"written":{"a":1,`))
		case line.Record == "task" && strings.Contains(text, `"resolution"`):
			caught(fmt.Sprintf("a decision in task %q", d.ID), i, i+1, edited(text, `asked for 3`, `asked for 4`))
		default:
			continue
		}
		tried[line.Record]++
	}
	if len(tried) != 5 {
		t.Errorf("only tried %v", tried)
	}
}
