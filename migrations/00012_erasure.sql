-- +goose Up

-- The functions below keep this path, so that no caller's own tables can stand in for the guard's.
SELECT set_config('search_path', quote_ident(current_schema()) || ', pg_temp', true);

-- Replicas drop what they have cached when `erasures` rises.
ALTER TABLE clock ADD COLUMN erasures bigint NOT NULL DEFAULT 0;

-- +goose StatementBegin
-- evidence_erased returns evidence with only its ids, versions and sources. PostgreSQL cannot take apart a document that has
-- an escaped NUL or half a surrogate pair, so every \u is set aside meanwhile. Format 1 had a text for a doubt, and no code.
CREATE FUNCTION evidence_erased(evidence json) RETURNS json LANGUAGE sql IMMUTABLE STRICT SET search_path FROM CURRENT AS $$
    SELECT replace(replace(format('[%s,{%s}]', coalesce(d ->> 0, '2'), (
        SELECT string_agg(format('"%s":%s', key, CASE
            WHEN key <> 'doubt' THEN value::text
            WHEN json_typeof(value) = 'object' THEN format('{"code":%s}', value -> 'code')
            WHEN value::text ~ '^"(An owner said that it wrote|The agent reported object) ' THEN '{"code":"wrong_object"}'
            ELSE '{"code":"unspecified"}' END), ',' ORDER BY n)
        FROM json_each(coalesce(d -> 1, d)) WITH ORDINALITY AS member (key, value, n)
        WHERE key IN ('object', 'version', 'before_version', 'before_source', 'source', 'doubt') AND value::text NOT IN ('null', '""'))),
        '\t~1', '\u'), '~0', '~')::json
    FROM (SELECT replace(replace(evidence::text, '~', '~0'), '\u', '\t~1')::json OFFSET 0) AS readable (d)
$$;

-- reason_erased returns the text of an event or a notice without its reason. The reason for an erasure stays.
CREATE FUNCTION reason_erased(document text) RETURNS text LANGUAGE sql IMMUTABLE STRICT SET search_path FROM CURRENT AS $$
    SELECT CASE WHEN strpos(document, '"type":"record.erased"') > 0 THEN document
        ELSE regexp_replace(document, '"reason":"(?:[^"\\]|\\.)+"', '"reason":"[erased]"') END
$$;

-- erasing holds for the tables' owner, in a transaction that has told of an erasure in the task. No setting has a say in it.
CREATE FUNCTION erasing(of_tenant text, in_task text) RETURNS boolean LANGUAGE sql STABLE SET search_path FROM CURRENT AS $$
    SELECT pg_has_role((SELECT relowner FROM pg_class WHERE oid = 'events'::regclass), 'USAGE') AND EXISTS (
        SELECT FROM events WHERE tenant = of_tenant AND task = in_task AND position = pg_current_xact_id()::text::bigint + (SELECT shift FROM feed)
            AND strpos(body::text, '"type":"record.erased"') > 0)
$$;

CREATE OR REPLACE FUNCTION keep_evidence() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF OLD.state = 'retired' THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'a retired write never changes', CONSTRAINT = TG_NAME;
    ELSIF NEW.state = 'retired' AND NEW.evidence IS NULL THEN
        RETURN NULL;
    ELSIF OLD.source IN ('observed', 'verified', 'read_back') AND (NEW.source, NEW.evidence::text) IS DISTINCT FROM (OLD.source, OLD.evidence::text) THEN
        IF (NEW.source = OLD.source AND NEW.evidence::text = evidence_erased(OLD.evidence)::text AND erasing(OLD.tenant, OLD.task)) IS NOT TRUE THEN
            RAISE integrity_constraint_violation USING MESSAGE = 'evidence that the system gave never changes', CONSTRAINT = TG_NAME;
        END IF;
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION keep_events() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF (NEW.tenant, NEW.position, NEW.seq, NEW.task, NEW.task_owner, NEW.systems, NEW.at) IS DISTINCT FROM (OLD.tenant, OLD.position, OLD.seq, OLD.task, OLD.task_owner, OLD.systems, OLD.at)
        OR NOT erasing(OLD.tenant, OLD.task)
        OR EXISTS (
            SELECT FROM ROWS FROM (json_array_elements(OLD.body), json_array_elements(NEW.body)) AS pair (was, now)
            WHERE now::text IS DISTINCT FROM was::text AND (now::text = reason_erased(was::text)) IS NOT TRUE)
    THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'events never change', CONSTRAINT = TG_NAME;
    END IF;
    RETURN NEW;
END $$;

-- erase_history tells of an erasure in one task, or in the events of no task, and then carries it out. The `erased` actions lose
-- their evidence's values. Events lose their reasons if they are at the `places`, each "position/seq/index", and are about one of
-- those actions, one that is `quoting`, or none. Every one of these actions gets an event, and with no action there is one too.
CREATE FUNCTION erase_history(of_tenant text, in_task text, erased text[], quoting text[], places text[], of_system text, actor text, reason text, at_time timestamptz)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    actions text[] := coalesce(erased, '{}') || coalesce(quoting, '{}');
    told text[];
BEGIN
    IF coalesce(actor, '') = '' OR coalesce(reason, '') = '' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'an erasure must say who made it, and why';
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('history'), hashtext(of_tenant));
    told := ARRAY(
        SELECT format('"system":%s,"action":%s%s', to_json(w.system), to_json(w.id), CASE WHEN w.id = ANY (erased) THEN '' ELSE ',"outcome":"reasons"' END)
        FROM writes w WHERE w.tenant = of_tenant AND w.task = in_task AND w.id = ANY (actions) AND w.kind = 'action' AND w.state <> 'retired'
        ORDER BY w.created_at, w.id);
    IF cardinality(told) <> cardinality(actions) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'an erasure names each action once, and only those of its task';
    ELSIF told = '{}' THEN
        told := ARRAY[format('"system":%s,"outcome":"reasons"', to_json(coalesce(of_system, '')))];
    END IF;
    INSERT INTO events (tenant, position, seq, task, task_owner, systems, at, body)
    SELECT of_tenant, pg_current_xact_id()::text::bigint + (SELECT shift FROM feed WHERE server_started_at = pg_postmaster_start_time()), (n - 1) / 64, in_task,
        coalesce(t.owner, ''), coalesce(t.systems, '{}'), at_time,
        ('[' || string_agg(format('{"type":"record.erased",%s,"actor":%s,"reason":%s}', about, to_json(actor), to_json(reason)), ',' ORDER BY n) || ']')::json
    FROM unnest(told) WITH ORDINALITY AS e (about, n) LEFT JOIN tasks t ON t.tenant = of_tenant AND t.id = in_task
    GROUP BY (n - 1) / 64, t.owner, t.systems;

    UPDATE writes w SET evidence = evidence_erased(w.evidence), evidence_outline = NULL
    WHERE w.tenant = of_tenant AND w.task = in_task AND w.id = ANY (erased) AND w.evidence IS NOT NULL;

    UPDATE events r SET body = (
        SELECT ('[' || string_agg(CASE WHEN n = ANY (p.indexes) AND coalesce(document_text(e, 'action'), '') = ANY (actions || ''::text) THEN reason_erased(e::text) ELSE e::text END, ',' ORDER BY n) || ']')::json
        FROM json_array_elements(r.body) WITH ORDINALITY AS element (e, n))
    FROM (
        SELECT split_part(place, '/', 1)::bigint AS position, split_part(place, '/', 2)::integer AS seq, array_agg(split_part(place, '/', 3)::bigint) AS indexes
        FROM unnest(places) AS place GROUP BY 1, 2) p
    WHERE r.tenant = of_tenant AND r.task = in_task AND r.position = p.position AND r.seq = p.seq
        AND (in_task <> '' OR strpos(r.body::text, '"type":"batch.started"') > 0);

    UPDATE clock SET erasures = erasures + 1;
END $$;
-- +goose StatementEnd
REVOKE ALL ON FUNCTION erase_history FROM PUBLIC;

DROP TRIGGER history_is_append_only ON events;
CREATE TRIGGER history_is_append_only BEFORE UPDATE ON events FOR EACH ROW EXECUTE FUNCTION keep_events();
