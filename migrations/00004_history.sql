-- +goose Up

-- `object` is the record that an action wrote, or that an intent's action did: the rows with one value are its history.
-- `queued_behind` is the action in another task whose undo an intent waits for.
ALTER TABLE writes ADD COLUMN object text COLLATE "C", ADD COLUMN queued_behind text COLLATE "C";

-- A document is a bare object or [format, object]. PostgreSQL cannot take text out of one that has an escaped NUL anywhere.
-- +goose StatementBegin
CREATE FUNCTION pg_temp.object_of(document json) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(d ->> 'object', d -> 1 ->> 'object') FROM (SELECT replace(document::text, '\u0000', '\ufffd')::json) AS readable (d)
$$;
-- +goose StatementEnd
UPDATE writes SET object = left(coalesce(pg_temp.object_of(evidence), pg_temp.object_of(body)), 256) WHERE kind = 'action' AND state <> 'retired';
UPDATE writes i SET object = a.object FROM writes a WHERE a.tenant = i.tenant AND a.id = i.action AND a.object IS NOT NULL AND i.state <> 'retired';
DROP FUNCTION pg_temp.object_of;

CREATE INDEX writes_object ON writes (tenant, object, created_at) WHERE object IS NOT NULL;
CREATE INDEX writes_queued ON writes (tenant, queued_behind) WHERE queued_behind IS NOT NULL;

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION keep_evidence() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.state = 'retired' THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'a retired write never changes', CONSTRAINT = TG_NAME;
    ELSIF NEW.state = 'retired' AND NEW.evidence IS NULL THEN
        RETURN NULL;
    ELSIF OLD.source IN ('observed', 'verified', 'read_back') AND (NEW.source, NEW.evidence::text) IS DISTINCT FROM (OLD.source, OLD.evidence::text) THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'evidence that the system gave never changes', CONSTRAINT = TG_NAME;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
