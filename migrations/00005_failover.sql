-- +goose Up

-- A revision rises by a random step, so that a database which has gone back in time gives none out again.
-- `previous` is the one that the last commit rested on. An earlier release leaves it null, and steps by 1.
ALTER TABLE tasks ADD COLUMN previous bigint;
DROP TRIGGER task_starts_whole ON tasks;
CREATE TRIGGER task_starts_whole AFTER INSERT ON tasks FOR EACH ROW
    WHEN (coalesce(NEW.previous, NEW.revision - 1) <> 0)
    EXECUTE FUNCTION refuse('a task must be stored from its first revision');

-- The shift holds only for the server that started then. Another may give out the same transaction ids again.
-- `switched_at` is when a running replica found that it was another.
-- Retention may have removed the events from before `retained_since`.
ALTER TABLE feed ADD COLUMN server_started_at timestamptz, ADD COLUMN switched_at timestamptz,
    ADD COLUMN retained_since timestamptz NOT NULL DEFAULT '-infinity';
UPDATE feed SET server_started_at = pg_postmaster_start_time(),
    shift = greatest(shift, (extract(epoch FROM clock_timestamp()) * 1e6)::bigint - pg_current_xact_id()::text::bigint);

-- The guard's time is the server's plus `ahead`, which makes up for steps back.
-- `gap_at` is where it resumed after a step that no replica saw, so that an unknown time has passed there.
-- `rolled_back_at` is when the database was last found to have lost commits.
CREATE TABLE clock (
    one            boolean PRIMARY KEY DEFAULT true CHECK (one),
    ahead          interval NOT NULL,
    gap_at         timestamptz,
    rolled_back_at timestamptz
);
INSERT INTO clock (ahead) VALUES ('0');

-- `large` has the values that `body` leaves out for their size, and `evidence_outline` is large evidence without its values.
-- `held` marks a write that waits for its system's outage to end.
ALTER TABLE writes ADD COLUMN large json, ADD COLUMN evidence_outline json, ADD COLUMN held boolean NOT NULL DEFAULT false;
CREATE INDEX writes_held ON writes (tenant, system, due) WHERE held;

-- A row is an open circuit breaker: no call goes to the system but one `probe` at a time, from `probe_at` on.
CREATE TABLE outages (
    tenant   text COLLATE "C" NOT NULL,
    system   text NOT NULL,
    reason   text NOT NULL,
    since    timestamptz NOT NULL,
    of_sends boolean NOT NULL,
    retry_at timestamptz NOT NULL,
    probe_at timestamptz NOT NULL,
    probe    text,
    PRIMARY KEY (tenant, system)
);
CREATE INDEX handoffs_outage ON handoffs (tenant) WHERE kind = 'outage' AND state = 'open';
