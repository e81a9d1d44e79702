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
