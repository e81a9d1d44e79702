package store

import (
	"context"
	"time"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// A connector that several tenants share has one row in `outages`, under the first of their names.

// Outage is an open circuit breaker.
type Outage struct {
	task.Outage
	// ProbeAt is when the next probe may start.
	ProbeAt time.Time
	// OfSends is set when sends have failed. A system that only answers reads has not ended that.
	OfSends bool
}

// Outages is all that the circuit breakers need to know.
type Outages struct {
	Open map[task.SystemKey]Outage
	// Parked lists where writes wait for an outage to end.
	Parked []task.SystemKey
	// HandedOff has the system of each task that holds an open `outage` handoff.
	HandedOff map[task.Key]wire.SystemName
}

const outagesSQL = `
WITH RECURSIVE held AS (
    (SELECT tenant, system FROM writes WHERE held ORDER BY tenant, system LIMIT 1)
    UNION ALL SELECT w.* FROM held h, LATERAL (
        SELECT tenant, system FROM writes WHERE held AND (tenant, system) > (h.tenant, h.system) ORDER BY tenant, system LIMIT 1) w)
SELECT 'open', tenant, system, reason, since, retry_at, probe_at, of_sends FROM outages
UNION ALL SELECT 'held', tenant, system, '', now(), now(), now(), false FROM held
UNION ALL SELECT 'handoff', tenant, system, task, now(), now(), now(), false FROM handoffs WHERE kind = 'outage' AND state = 'open'`

// Outages reads them.
func (s *Store) Outages(ctx context.Context) (Outages, error) {
	all := Outages{Open: map[task.SystemKey]Outage{}, HandedOff: map[task.Key]wire.SystemName{}}
	var kind, text string
	var key task.SystemKey
	var o Outage
	err := s.query(ctx, outagesSQL, nil, []any{&kind, &key.Tenant, &key.Name, &text, &o.Since, &o.RetryAt, &o.ProbeAt, &o.OfSends}, func() error {
		switch kind {
		case "open":
			o.Reason = text
			all.Open[key] = o
		case "held":
			all.Parked = append(all.Parked, key)
		default:
			all.HandedOff[task.Key{Tenant: key.Tenant, ID: wire.TaskID(text)}] = key.Name
		}
		return nil
	})
	return all, err
}

// Probe names the write whose call tests a system.
type Probe struct {
	Task  task.Key
	Write wire.WriteID
}

func (p Probe) String() string { return string(p.Task.Tenant) + "\n" + string(p.Write) }

// NoteOutage opens a circuit breaker, or keeps it open. If the failed call was the probe, the next may be sooner than
// that one's lease would allow.
func (s *Store) NoteOutage(ctx context.Context, key task.SystemKey, o Outage, failed Probe) error {
	return s.query(ctx, `
INSERT INTO outages AS old (tenant, system, reason, since, retry_at, probe_at, of_sends) VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (tenant, system) DO UPDATE SET reason = excluded.reason, retry_at = greatest(old.retry_at, excluded.retry_at),
    of_sends = old.of_sends OR excluded.of_sends, probe = nullif(old.probe, $8),
    probe_at = greatest(excluded.retry_at, CASE old.probe WHEN $8 THEN greatest(old.retry_at, excluded.probe_at) ELSE old.probe_at END)`,
		[]any{string(key.Tenant), string(key.Name), o.Reason, o.Since, o.RetryAt, o.ProbeAt, o.OfSends, failed.String()}, nil, nil)
}

// ClaimProbe leases the next probe to one of a tenant's parked writes, if it is due. It takes the newest or any, so that
// writes which fail for reasons of their own cannot keep the circuit open for the rest.
func (s *Store) ClaimProbe(ctx context.Context, key task.SystemKey, tenant wire.Tenant, lease time.Duration) (p Probe, err error) {
	now := s.Now()
	p.Task.Tenant = tenant
	err = s.query(ctx, `
UPDATE outages SET probe_at = $5, probe = $3 || E'\n' || w.id
FROM (SELECT task, id FROM writes WHERE held AND tenant = $3 AND system = $2 ORDER BY CASE WHEN (SELECT random() < 0.5) THEN created_at END DESC, random() LIMIT 1) w
WHERE tenant = $1 AND system = $2 AND probe_at <= $4 RETURNING w.task, w.id`,
		[]any{string(key.Tenant), string(key.Name), string(tenant), now, now.Add(lease)}, []any{&p.Task.ID, &p.Write}, nil)
	return p, err
}

// ReleaseProbe lets the next probe start at a time, because this one has told nothing.
func (s *Store) ReleaseProbe(ctx context.Context, key task.SystemKey, p Probe, at time.Time) error {
	return s.query(ctx, `UPDATE outages SET probe_at = greatest(retry_at, $4) WHERE tenant = $1 AND system = $2 AND probe = $3`,
		[]any{string(key.Tenant), string(key.Name), p.String(), at}, nil, nil)
}

// EndOutage closes a circuit breaker, if the call that was answered was its probe.
func (s *Store) EndOutage(ctx context.Context, key task.SystemKey, answered Probe) (ended bool, err error) {
	err = s.query(ctx, `DELETE FROM outages WHERE tenant = $1 AND system = $2 AND probe = $3 RETURNING true`,
		[]any{string(key.Tenant), string(key.Name), answered.String()}, []any{&ended}, nil)
	return ended, err
}

// DropOutage closes a circuit breaker, unless a probe or a failure has moved its next probe.
func (s *Store) DropOutage(ctx context.Context, key task.SystemKey, probeAt time.Time) error {
	return s.query(ctx, `DELETE FROM outages WHERE tenant = $1 AND system = $2 AND probe_at = $3`, []any{string(key.Tenant), string(key.Name), probeAt}, nil, nil)
}

// Resume makes a system's parked writes due.
func (s *Store) Resume(ctx context.Context, key task.SystemKey) error {
	return s.query(ctx, `
UPDATE writes SET held = false, due = least(due, $3) WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM writes WHERE held AND tenant = $1 AND system = $2 ORDER BY due LIMIT 1000 FOR UPDATE SKIP LOCKED))`,
		[]any{string(key.Tenant), string(key.Name), s.Now()}, nil, nil)
}
