package store

// A commit is one of the three statements at the end of this file. Its first part stores each task whose revision, policy and
// server are current. The others join it, so a stale task stores nothing. Each part reads its rows from a table `n`.
//
// Each table's first array is in a subquery: if the planner saw its length, it would plan every commit anew. Rows change by
// upsert, because that always goes by the primary key. A plan for UPDATE that was made on a small table reads all of a large one.

const (
	intoTasksSQL = `
WITH t AS (
    INSERT INTO tasks AS old (tenant, id, revision, previous, state, owner, systems, owner_groups, created_at, updated_at, due, body)
    SELECT tenant, id, revision, previous, state, owner, string_to_array(systems, E'\n'), string_to_array(owner_groups, E'\n'), created_at, updated_at, due, body
    FROM`
	taskArraysSQL = ` (
        SELECT unnest((SELECT $1::text[])) AS tenant, unnest($2::text[]) AS id, unnest($3::text[]) AS state, unnest($4::text[]) AS owner,
            unnest($5::text[]) AS systems, unnest($6::text[]) AS owner_groups, unnest($7::json[]) AS body, unnest($8::bigint[]) AS revision,
            unnest($9::bigint[]) AS previous, unnest($10::bigint[]) AS policy, unnest($11::timestamptz[]) AS created_at,
            unnest($12::timestamptz[]) AS updated_at, unnest($13::timestamptz[]) AS due, unnest($14::timestamptz[]) AS server) n`
	taskValuesSQL = `
    (VALUES ($1::text, $2::text, $3::text, $4::text, $5::text, $6::text, $7::json, $8::bigint, $9::bigint, $10::bigint, $11::timestamptz,
        $12::timestamptz, $13::timestamptz, $14::timestamptz))
    n (tenant, id, state, owner, systems, owner_groups, body, revision, previous, policy, created_at, updated_at, due, server)`
	storeTasksSQL = `
    WHERE policy = coalesce((SELECT p.revision FROM policies p WHERE p.tenant = n.tenant), 0)
        AND (server IS NULL OR server = pg_postmaster_start_time()) AND (SELECT set_config('lock_timeout', '` + lockTimeout + `', true)) IS NOT NULL
    ON CONFLICT (tenant, id) DO UPDATE
    SET revision = excluded.revision, previous = excluded.previous, state = excluded.state, systems = excluded.systems,
        updated_at = excluded.updated_at, due = excluded.due, body = excluded.body
    WHERE old.revision = excluded.previous
    RETURNING tenant, id AS task, revision, owner AS task_owner, systems, updated_at)`
)

// A write whose id is another's gets no revision, which the table refuses.
const (
	intoWritesSQL = `, w AS (
    INSERT INTO writes AS old (tenant, id, task, revision, kind, state, system, task_owner, requester, digest, action, claim, source, object, queued_behind,
        held, labels, holder, created_at, due, body, large, evidence, evidence_outline)
    SELECT tenant, id, task, revision, kind, state, system, task_owner, requester, digest, action, claim, source, object, queued_behind,
        held, string_to_array(labels, E'\n'), holder, created_at, due, body, large, evidence, evidence_outline
    FROM`
	writeArraysSQL = ` (
        SELECT unnest((SELECT $15::text[])) AS tenant, unnest($16::text[]) AS task, unnest($17::text[]) AS id, unnest($18::text[]) AS kind,
            unnest($19::text[]) AS state, unnest($20::text[]) AS system, unnest($21::text[]) AS requester, unnest($22::text[]) AS digest,
            unnest($23::text[]) AS action, unnest($24::text[]) AS claim, unnest($25::text[]) AS source, unnest($26::text[]) AS object,
            unnest($27::text[]) AS queued_behind, unnest($28::boolean[]) AS held, unnest($29::text[]) AS labels, unnest($30::text[]) AS holder,
            unnest($31::json[]) AS body, unnest($32::json[]) AS large, unnest($33::json[]) AS evidence, unnest($34::json[]) AS evidence_outline,
            unnest($35::timestamptz[]) AS created_at, unnest($36::timestamptz[]) AS due, generate_subscripts($15::text[], 1) AS place) n`
	writeValuesSQL = `
    (VALUES ($15::text, $16::text, $17::text, $18::text, $19::text, $20::text, $21::text, $22::text, $23::text, $24::text, $25::text, $26::text,
        $27::text, $28::boolean, $29::text, $30::text, $31::json, $32::json, $33::json, $34::json, $35::timestamptz, $36::timestamptz, 1), ($37::text,
        $38::text, $39::text, $40::text, $41::text, $42::text, $43::text, $44::text, $45::text, $46::text, $47::text, $48::text, $49::text,
        $50::boolean, $51::text, $52::text, $53::json, $54::json, $55::json, $56::json, $57::timestamptz, $58::timestamptz, 2))
    n (tenant, task, id, kind, state, system, requester, digest, action, claim, source, object, queued_behind, held, labels, holder, body, large,
        evidence, evidence_outline, created_at, due, place)`
	storeWritesSQL = `
    JOIN t USING (tenant, task) ORDER BY place
    ON CONFLICT (tenant, id) DO UPDATE
    SET revision = CASE WHEN old.task = excluded.task AND old.digest = excluded.digest AND old.state <> 'retired' THEN excluded.revision END,
        state = excluded.state, claim = excluded.claim, source = excluded.source, object = excluded.object, queued_behind = excluded.queued_behind,
        held = excluded.held, holder = excluded.holder, due = excluded.due, body = excluded.body,
        large = coalesce(excluded.large, old.large), evidence = coalesce(excluded.evidence, old.evidence),
        released_at = CASE old.state WHEN 'held' THEN now() ELSE old.released_at END,
        evidence_outline = CASE WHEN excluded.evidence IS NULL THEN old.evidence_outline ELSE excluded.evidence_outline END)`
)

const (
	intoEventsSQL = `, e AS (
    INSERT INTO events (tenant, position, seq, task, task_owner, systems, at, body)
    SELECT tenant, ` + positionSQL + `, place, task, task_owner, systems, updated_at, body
    FROM`
	eventArraysSQL = ` (
        SELECT unnest((SELECT $37::text[])) AS tenant, unnest($38::text[]) AS task, unnest($39::json[]) AS body,
            generate_subscripts($37::text[], 1) AS place) n`
	eventValuesSQL = `
    (VALUES ($59::text, $60::text, $61::json, 1))
    n (tenant, task, body, place)`
	storeEventsSQL = `
    JOIN t USING (tenant, task)
    RETURNING position)`
)

const (
	intoRequestsSQL = `, r AS (
    INSERT INTO requests (tenant, key, task)
    SELECT tenant, key, task FROM`
	requestArraysSQL = ` (
        SELECT unnest((SELECT $40::text[])) AS tenant, unnest($41::text[]) AS task, unnest($42::text[]) AS key) n`
	requestValuesSQL = `
    (VALUES ($62::text, $63::text, $64::text))
    n (tenant, task, key)`
	storeRequestsSQL = `
    JOIN t USING (tenant, task))`
)

const storeHandoffsSQL = `, h AS (
    INSERT INTO handoffs (tenant, id, task, revision, state, kind, system, systems, task_owner, owner, assignee, escalated_to, object, dead_letter,
        created_at, next_check_at, due, undo_at, body)
    SELECT tenant, id, task, revision, state, kind, system, CASE system WHEN '' THEN systems ELSE ARRAY[system] END, task_owner, owner,
        assignee, escalated_to, object, dead_letter, created_at, next_check_at, due, undo_at, body
    FROM (
        SELECT unnest((SELECT $43::text[])) AS tenant, unnest($44::text[]) AS task, unnest($45::text[]) AS id, unnest($46::text[]) AS state,
            unnest($47::text[]) AS kind, unnest($48::text[]) AS system, unnest($49::text[]) AS owner, unnest($50::text[]) AS assignee,
            unnest($51::text[]) AS escalated_to, unnest($52::text[]) AS object, unnest($53::boolean[]) AS dead_letter, unnest($54::json[]) AS body,
            unnest($55::timestamptz[]) AS created_at, unnest($56::timestamptz[]) AS next_check_at, unnest($57::timestamptz[]) AS due,
            unnest($58::timestamptz[]) AS undo_at) n
    JOIN t USING (tenant, task)
    ON CONFLICT (tenant, id) DO UPDATE
    SET revision = excluded.revision, state = excluded.state, systems = excluded.systems, owner = excluded.owner, assignee = excluded.assignee,
        escalated_to = excluded.escalated_to, next_check_at = excluded.next_check_at, due = excluded.due, undo_at = excluded.undo_at, body = excluded.body)`

const storeNoticesSQL = `, n AS (
    INSERT INTO notices (tenant, type, teams, body)
    SELECT tenant, type, string_to_array(teams, E'\n'), body
    FROM (
        SELECT unnest((SELECT $59::text[])) AS tenant, unnest($60::text[]) AS task, unnest($61::text[]) AS type, unnest($62::text[]) AS teams,
            unnest($63::json[]) AS body, generate_subscripts($59::text[], 1) AS place) n
    JOIN t USING (tenant, task) ORDER BY place)`

const storeChargesSQL = `, c AS (
    INSERT INTO charges (tenant, subject, meter, amount, maximum, at, expires_at)
    SELECT tenant, subject, meter, amount::numeric, maximum::numeric, at, expires_at
    FROM (
        SELECT unnest((SELECT $64::text[])) AS tenant, unnest($65::text[]) AS task, unnest($66::text[]) AS subject, unnest($67::text[]) AS meter,
            unnest($68::text[]) AS amount, unnest($69::text[]) AS maximum, unnest($70::timestamptz[]) AS at, unnest($71::timestamptz[]) AS expires_at,
            generate_subscripts($64::text[], 1) AS place) n
    JOIN t USING (tenant, task) ORDER BY place)`

const storedSQL = `
SELECT tenant, task, coalesce((SELECT position FROM e LIMIT 1), 0) FROM t`

// Even an insert of no rows takes time, so the usual commit leaves out the tables that it seldom needs. A lone change of the
// usual size goes value by value, which PostgreSQL starts faster. A row of nulls joins no task, and so stands for none.
const (
	usualTablesSQL = intoTasksSQL + taskArraysSQL + storeTasksSQL + intoWritesSQL + writeArraysSQL + storeWritesSQL +
		intoEventsSQL + eventArraysSQL + storeEventsSQL + intoRequestsSQL + requestArraysSQL + storeRequestsSQL
	usualCommitSQL = usualTablesSQL + storedSQL
	fullCommitSQL  = usualTablesSQL + storeHandoffsSQL + storeNoticesSQL + storeChargesSQL + storedSQL
	loneCommitSQL  = intoTasksSQL + taskValuesSQL + storeTasksSQL + intoWritesSQL + writeValuesSQL + storeWritesSQL +
		intoEventsSQL + eventValuesSQL + storeEventsSQL + intoRequestsSQL + requestValuesSQL + storeRequestsSQL + storedSQL
)
