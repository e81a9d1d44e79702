-- +goose Up

-- The functions below keep this path, so that no caller's own tables or types can stand in for the guard's.
SELECT set_config('search_path', quote_ident(current_schema()) || ', pg_temp', true);

-- The role that `guard migrate` has let serve, and the age below which it may remove nothing. With no `retention` it removes nothing at all.
CREATE TABLE serving_role (
    one       boolean PRIMARY KEY DEFAULT true CHECK (one),
    name      text NOT NULL,
    retention interval CHECK (retention > '0')
);

-- +goose StatementBegin
-- begin_retiring returns the cutoff that holds for the caller. It goes by the server's clock, because a replica can move the guard's.
CREATE FUNCTION begin_retiring(of_tenant text, cutoff timestamptz) RETURNS timestamptz LANGUAGE plpgsql STRICT SET search_path FROM CURRENT AS $$
DECLARE
    latest timestamptz := 'infinity';
BEGIN
    IF NOT pg_has_role(session_user, (SELECT relowner FROM pg_class WHERE oid = 'events'::regclass), 'MEMBER') THEN
        latest := (SELECT clock_timestamp() - retention FROM serving_role);
    END IF;
    IF latest IS NULL THEN
        RAISE insufficient_privilege USING MESSAGE = 'this role may retire nothing: set retention, and run guard migrate as the role that owns the tables';
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('history'), hashtext(of_tenant));
    -- The feed waits only for a transaction that had this lock before it got its id.
    LOCK events IN ROW EXCLUSIVE MODE;
    RETURN least(cutoff, latest);
END $$;

CREATE FUNCTION log_retired(of_tenant text, field text, value json) RETURNS void LANGUAGE sql SET search_path FROM CURRENT AS $$
    INSERT INTO events (tenant, position, seq, task, task_owner, systems, at, body)
    VALUES (of_tenant, pg_current_xact_id()::text::bigint + (SELECT shift FROM feed WHERE server_started_at = pg_postmaster_start_time()), 0, '', '', '{}',
        clock_timestamp() + (SELECT ahead FROM clock), format('[{"type":"history.retired","%s":%s}]', field, value)::json)
$$;

-- retire_tasks leaves alone a task that has changed since it was read, or is being changed. It waits for no task's lock, so it
-- cannot deadlock with a group commit. A caller can backdate a task's row, but not its events, so those must be old too.
CREATE FUNCTION retire_tasks(of_tenant text, cutoff timestamptz, ids text[], revisions bigint[], tombstones text[]) RETURNS integer
LANGUAGE plpgsql STRICT SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    gone text[];
BEGIN
    cutoff := begin_retiring(of_tenant, cutoff);
    gone := ARRAY(
        SELECT id FROM tasks JOIN unnest(ids, revisions) AS n (id, revision) USING (id, revision)
        WHERE tenant = of_tenant AND id = ANY (ids) AND id <> '' AND state IN ('completed', 'compensated', 'resolved') AND updated_at < cutoff
        FOR UPDATE OF tasks SKIP LOCKED);
    gone := ARRAY(
        SELECT DISTINCT g.id FROM unnest(gone) AS g (id)
        WHERE NOT EXISTS (SELECT FROM writes WHERE tenant = of_tenant AND task = g.id AND (due IS NOT NULL OR state IN ('pending', 'unknown', 'held')) OFFSET 0)
            AND NOT EXISTS (SELECT FROM handoffs WHERE tenant = of_tenant AND task = g.id AND state = 'open' OFFSET 0)
            AND NOT EXISTS (SELECT FROM events WHERE tenant = of_tenant AND task = g.id AND at >= cutoff OFFSET 0)
        ORDER BY g.id);
    IF gone = '{}' THEN
        RETURN 0;
    END IF;
    UPDATE tasks SET revision = revision + 1, state = 'retired', due = NULL, body = tombstones[array_position(ids, id)]::json
    WHERE tenant = of_tenant AND id = ANY (gone);
    UPDATE writes SET state = 'retired', requester = '', source = NULL, object = NULL, labels = NULL, body = '{}', large = NULL, evidence = NULL, evidence_outline = NULL
    WHERE tenant = of_tenant AND task = ANY (gone) AND state <> 'retired';
    DELETE FROM handoffs WHERE tenant = of_tenant AND task = ANY (gone);
    DELETE FROM events WHERE tenant = of_tenant AND task = ANY (gone);
    PERFORM log_retired(of_tenant, 'tasks', to_json(gone));
    RETURN cardinality(gone);
END $$;

-- retire_audit removes the old events that belong to no task, looking only at the `page` oldest. Retention's own stay.
CREATE FUNCTION retire_audit(of_tenant text, cutoff timestamptz, page integer) RETURNS integer
LANGUAGE plpgsql STRICT SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    gone integer;
BEGIN
    cutoff := begin_retiring(of_tenant, cutoff);
    IF NOT isfinite(cutoff) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a cutoff must be a time';
    END IF;
    DELETE FROM events WHERE at < cutoff AND ctid = ANY (ARRAY(
        SELECT ctid FROM events WHERE tenant = of_tenant AND task = '' AND strpos(body::text, '"type":"history.retired"') = 0 ORDER BY position LIMIT page));
    GET DIAGNOSTICS gone = ROW_COUNT;
    IF gone > 0 THEN
        PERFORM log_retired(of_tenant, 'outcome', to_json(to_char(cutoff AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')));
    END IF;
    RETURN gone;
END $$;
-- +goose StatementEnd
REVOKE ALL ON FUNCTION begin_retiring, log_retired, retire_tasks, retire_audit FROM PUBLIC;

-- +goose StatementBegin
-- Only a role that could as well delete a write may retire it, or change the outline that is read in its evidence's place.
CREATE OR REPLACE FUNCTION keep_evidence() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF OLD.state = 'retired' THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'a retired write never changes', CONSTRAINT = TG_NAME;
    ELSIF NEW.state = 'retired' AND NOT has_table_privilege(TG_RELID, 'DELETE') THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'only retention retires a write', CONSTRAINT = TG_NAME;
    ELSIF NEW.state = 'retired' AND NEW.evidence IS NULL OR (OLD.source IN ('observed', 'verified', 'read_back')) IS NOT TRUE THEN
        RETURN NULL;
    ELSIF (NEW.source, NEW.evidence::text) IS DISTINCT FROM (OLD.source, OLD.evidence::text) THEN
        IF (NEW.source = OLD.source AND NEW.evidence::text = evidence_erased(OLD.evidence)::text AND erasing(OLD.tenant, OLD.task)) IS NOT TRUE THEN
            RAISE integrity_constraint_violation USING MESSAGE = 'evidence that the system gave never changes', CONSTRAINT = TG_NAME;
        END IF;
    ELSIF NEW.evidence_outline::text IS DISTINCT FROM OLD.evidence_outline::text AND NOT has_table_privilege(TG_RELID, 'DELETE') THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'evidence that the system gave never changes', CONSTRAINT = TG_NAME;
    END IF;
    RETURN NULL;
END $$;

-- decision_of lists what a handoff's document says of its closing. Go reads keys without regard to case, and merges those that
-- are repeated, so every key that it might take for one of these is listed too. Escapes are set aside as in evidence_erased.
CREATE FUNCTION decision_of(document json) RETURNS TABLE (place bigint, field text, said text) LANGUAGE sql IMMUTABLE SET search_path FROM CURRENT AS $$
    SELECT row_number() OVER (ORDER BY top.n, member.n), concat_ws('.', top.key, member.key), coalesce(member.value, top.value)::text
    FROM (SELECT replace(replace(document::text, '~', '~0'), '\u', '\t~1')::json OFFSET 0) AS readable (d),
        json_each(coalesce(d -> 1, d)) WITH ORDINALITY AS top (key, value, n)
        LEFT JOIN json_each(CASE WHEN json_typeof(top.value) = 'object' THEN top.value END) WITH ORDINALITY AS member (key, value, n) ON true
    WHERE top.key IN ('id', 'kind', 'write', 'closed_at', 'resolution') OR top.key COLLATE "C" !~ '^[a-z0-9_]+$'
$$;

CREATE FUNCTION keep_decision() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF has_table_privilege(TG_RELID, 'DELETE') THEN
        RETURN NULL;
    ELSIF NEW.state <> 'closed' OR EXISTS (
        SELECT FROM decision_of(OLD.body) was FULL JOIN decision_of(NEW.body) now USING (place, field)
        WHERE (now.said = was.said OR field IN ('resolution.reason', 'resolution.reference') AND was.said <> '""' AND now.said = '"[erased]"') IS NOT TRUE)
    THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'a closed handoff''s decision never changes', CONSTRAINT = TG_NAME;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE OR REPLACE TRIGGER evidence_is_immutable AFTER UPDATE ON writes FOR EACH ROW
    WHEN (OLD.source IS NOT NULL OR OLD.state = 'retired' OR NEW.state = 'retired')
    EXECUTE FUNCTION keep_evidence();
CREATE TRIGGER decision_is_final AFTER UPDATE OF state, body ON handoffs FOR EACH ROW
    WHEN (OLD.state <> 'open')
    EXECUTE FUNCTION keep_decision();
