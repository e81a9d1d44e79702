-- +goose Up

-- A row is one block of a tenant's hash chain, as package seal defines it. It seals the events after the block before, up to
-- the row at `through_position` and `through_seq`. `salts` is outside the hash, so that a salt can be destroyed.
-- `salted_tasks` and `salted_since` find the salts that are left: the first has a hash of each task that has one here, and
-- the second is the time of the oldest event of no task that has one.
CREATE TABLE seals (
    tenant           text COLLATE "C" NOT NULL,
    number           bigint NOT NULL,
    sealed_at        timestamptz NOT NULL,
    through_position bigint NOT NULL,
    through_seq      integer NOT NULL,
    released         boolean NOT NULL,
    lost             bigint NOT NULL,
    hash             bytea NOT NULL,
    key              bytea,
    signature        bytea,
    leaves           bytea NOT NULL,
    salts            bytea NOT NULL,
    salted_tasks     integer[],
    salted_since     timestamptz,
    PRIMARY KEY (tenant, number)
);
-- Hashes do not compress.
ALTER TABLE seals ALTER leaves SET STORAGE EXTERNAL, ALTER salts SET STORAGE EXTERNAL, ALTER salted_tasks SET STORAGE EXTERNAL;
CREATE INDEX seals_tasks ON seals USING gin (salted_tasks) WITH (gin_pending_list_limit = 512) WHERE salted_tasks IS NOT NULL;
CREATE INDEX seals_since ON seals (tenant, salted_since) WHERE salted_since IS NOT NULL;
CREATE TRIGGER seals_never_change
    BEFORE UPDATE OF tenant, number, sealed_at, through_position, through_seq, released, lost, hash, key, signature, leaves ON seals
    FOR EACH STATEMENT EXECUTE FUNCTION refuse('seals never change');

-- Each tenant's events up to `position` are from before there was sealing.
CREATE TABLE released_history (
    tenant   text COLLATE "C" PRIMARY KEY,
    position bigint NOT NULL
);
WITH RECURSIVE tenants (tenant) AS (
    SELECT min(tenant) FROM events
    UNION ALL SELECT (SELECT min(tenant) FROM events WHERE tenant > t.tenant) FROM tenants t WHERE tenant IS NOT NULL)
INSERT INTO released_history SELECT tenant, (SELECT max(position) FROM events WHERE tenant = t.tenant) FROM tenants t WHERE tenant IS NOT NULL;

-- The checkpoint that was last queued for the webhooks.
CREATE TABLE sent_checkpoints (
    tenant  text COLLATE "C" PRIMARY KEY,
    hash    bytea NOT NULL,
    sent_at timestamptz NOT NULL
);
