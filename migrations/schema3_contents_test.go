package migrations_test

import (
	"slices"
	"testing"
)

// describeRows puts each row of schema 3 into words: its kind, state and step, then its decisions and flags.
const describeRows = `
WITH rows (task, kind, body) AS (
    SELECT task, concat_ws(' ', kind, state), body::jsonb || coalesce(body::jsonb -> kind, '{}') || jsonb_build_object('evidence', evidence) FROM writes
    UNION ALL SELECT task, concat_ws(' ', 'handoff', state, kind), body::jsonb FROM handoffs
    UNION ALL SELECT id, 'task ' || state, body::jsonb FROM tasks
    UNION ALL SELECT body #>> '{parts,0,task}', 'batch started=' || (body ->> 'started'), '{}' FROM batches
    UNION ALL SELECT 'suspended', 'policy', body::jsonb FROM policies)
SELECT task || ': ' || concat_ws(' ', kind, body ->> 'step', nullif(body ->> 'mode', 'execute'),
    body ->> 'decision', body #>> '{resolution,decision}', 'remaining=' || (body ->> 'remaining'),
    nullif(body ->> 'basis', 'evidence'), nullif(body #>> '{evidence,source}', 'observed'),
    nullif(body #>> '{evidence,before_source}', 'observed'), 'doubt=' || substring(body #>> '{evidence,doubt}' FROM '^\S+ \S+ \S+ \S+'),
    CASE WHEN body ->> 'step' = 'sending' AND jsonb_array_length(body -> 'attempts') > 1 THEN 'again' END,
    (SELECT string_agg(flag, ' ' ORDER BY flag) FROM unnest(ARRAY[
        'unaccounted', 'watch_from', 'job', 'redacted', 'escalation', 'timeout', 'not_after',
        'pinned', 'verifying', 'unfit', 'superseded', 'mistaken', 'depends_on', 'undo_after',
        'refused', 'aside', 'by_owner', 'needs_resolve', 'owner_only', 'left',
        'assignee', 'notes', 'escalated_to', 'letter', 'read_due',
        'saga', 'undo', 'kept', 'deadline', 'suspensions']) flag WHERE body ? flag))
FROM rows`

// The other tests would pass on a fixture that had lost a combination, so this one pins them.
func TestSchema3HoldsEachCombination(t *testing.T) {
	t.Parallel()
	rows, err := connect(t, load(t, 3, read(t, dumpFile(3)))).QueryContext(t.Context(), describeRows)
	check(t, err)
	defer rows.Close()
	var held []string
	for rows.Next() {
		var row string
		check(t, rows.Scan(&row))
		held = append(held, row)
	}
	check(t, rows.Err())
	for _, combination := range combinations {
		if !slices.Contains(held, combination) {
			t.Errorf("the dump has no row %q", combination)
		}
	}

	// No row says whether a send in flight has applied.
	applied := map[string]bool{}
	for _, write := range readPart[[]inventoryWrite](t, 3, "inventory") {
		applied[write.Key] = true
	}
	for _, prefix := range []string{"action-sending", "intent-sending", "action-stuck", "intent-stuck", "update"} {
		if !applied[prefix+"-applied.w"] || applied[prefix+"-unsent.w"] {
			t.Errorf("the inventory must have the write of %s-applied, and not that of %[1]s-unsent", prefix)
		}
	}
}

// Each is a task, and one of its rows as describeRows puts it.
var combinations = []string{
	"update-conflict: action conflict",
	"action-confirmed-refused: action conflict owner escalation",
	"action-denied: action denied",
	"skipped: action failed",
	"saga-stopped: action failed escalation",
	"saga-unfit: action failed escalation unfit",
	"saga-handled-outside: action failed handled_outside superseded unfit",
	"saga-kept: action failed keep unfit",
	"action-ruled-out-looking: action failed looking unaccounted watch_from",
	"not-sent: action failed lookup announce unaccounted watch_from",
	"not-sent-wrongly: action failed lookup announce unaccounted watch_from",
	"action-ruled-out: action failed lookup unaccounted watch_from",
	"action-ruled-out-wrongly: action failed lookup unaccounted watch_from",
	"saga-alternative: action failed not_after superseded unfit",
	"saga-compensating: action failed unfit",
	"update-manual: action manual",
	"nats-awaiting: action pending awaiting",
	"announced-unwritten: action pending awaiting announce",
	"announced-written: action pending awaiting announce",
	"update-reading: action pending reading",
	"action-sending-applied: action pending sending",
	"action-sending-unsent: action pending sending",
	"saga-handled-outside: action pending sending",
	"saga-second-unsent: action pending sending",
	"waiting-for-action: action pending sending",
	"saga-alternative: action pending sending not_after",
	"saga-first-applied: action pending sending not_after",
	"saga-own-limits: action pending sending not_after pinned timeout",
	"update-applied: action pending sending pinned",
	"update-overtaken: action pending sending pinned",
	"update-unsent: action pending sending pinned",
	"redacted-unsent: action pending sending pinned redacted",
	"action-retry: action pending start",
	"redacted-retry: action pending start pinned redacted",
	"retired: action retired",
	"compensated: action succeeded",
	"open: action succeeded depends_on pinned",
	"open: action succeeded depends_on undo_after",
	"doubt-claimed: action succeeded doubt=Another action already claims",
	"action-contradicted: action succeeded escalation",
	"action-kept: action succeeded keep",
	"action-confirmed-looking: action succeeded looking owner unaccounted watch_from",
	"verifying-looking: action succeeded looking report reported verifying",
	"action-confirmed: action succeeded lookup owner unaccounted watch_from",
	"mistaken-later: action succeeded lookup owner unaccounted watch_from",
	"verifying-lookup: action succeeded lookup report reported verifying",
	"action-reviewed: action succeeded new_intent",
	"saga-own-limits: action succeeded not_after",
	"mistaken: action succeeded owner doubt=An owner said that escalation mistaken",
	"covered-edit: action succeeded owner escalation",
	"compensated: action succeeded pinned",
	"redacted: action succeeded pinned redacted",
	"doubt-claimed: action succeeded report reported",
	"doubt-object: action succeeded report reported doubt=The agent reported object mistaken",
	"doubt-version: action succeeded report reported doubt=The agent reported version",
	"doubt-foreign: action succeeded report reported doubt=The system knows this",
	"doubt-refused: action succeeded report reported doubt=The system says that",
	"verified: action succeeded report verified",
	"unpinned: action succeeded unpinned",
	"doubt-other-record: action succeeded unpinned doubt=The system answered for",
	"action-looking: action unknown looking unaccounted",
	"action-stuck-looking: action unknown looking unaccounted watch_from",
	"action-job: action unknown lookup job unaccounted",
	"action-lookup: action unknown lookup unaccounted",
	"action-stuck-applied: action unknown lookup unaccounted watch_from",
	"action-stuck-unsent: action unknown lookup unaccounted watch_from",
	"action-resending: action unknown sending again unaccounted",
	"notice-stuck: action unknown unaccounted watch_from",

	"paused: intent conflict",
	"intent-confirmed-refused: intent conflict escalation",
	"handled-outside: intent conflict handled_outside remaining=continue",
	"kept: intent conflict keep",
	"kept-rest: intent conflict keep remaining=keep",
	"adjusted: intent conflict new_intent",
	"intent-denied: intent denied",
	"aside: intent denied aside refused",
	"refused: intent denied refused",
	"handoff-reading: intent failed",
	"intent-ruled-out-looking: intent failed looking unaccounted watch_from",
	"kept-watched: intent failed lookup keep unaccounted watch_from",
	"intent-ruled-out: intent failed lookup unaccounted watch_from",
	"intent-ruled-out-wrongly: intent failed lookup unaccounted watch_from",
	"irreversible: intent manual",
	"kept-rest: intent manual keep remaining=keep",
	"paused: intent pending",
	"reviewed-sending: intent pending",
	"verifying-lookup: intent pending",
	"waiting: intent pending",
	"waiting-for-action: intent pending",
	"chain-reading: intent pending reading chain",
	"intent-sending-applied: intent pending sending",
	"intent-sending-unsent: intent pending sending",
	"saga-compensating: intent pending sending",
	"undo-overtaken: intent pending sending",
	"waiting: intent pending sending",
	"saga-owner-undoing: intent pending sending by_owner needs_resolve",
	"reviewed-sending: intent pending sending review by_owner needs_resolve",
	"intent-retry: intent pending start",
	"suspended: intent pending start",
	"retired: intent retired",
	"skipped: intent skipped",
	"saga-owner-undoing: intent skipped by_owner needs_resolve",
	"compensated: intent succeeded chain left",
	"intent-contradicted: intent succeeded escalation left",
	"compensated: intent succeeded left",
	"batch-finished: intent succeeded left needs_resolve",
	"intent-confirmed-looking: intent succeeded looking unaccounted watch_from",
	"intent-confirmed: intent succeeded lookup unaccounted watch_from",
	"action-reviewed: intent succeeded review by_owner left needs_resolve",
	"adjusted: intent succeeded review by_owner left needs_resolve owner_only",
	"intent-looking: intent unknown looking unaccounted",
	"intent-stuck-looking: intent unknown looking unaccounted watch_from",
	"intent-job: intent unknown lookup job unaccounted",
	"intent-lookup: intent unknown lookup unaccounted",
	"intent-stuck-applied: intent unknown lookup unaccounted watch_from",
	"intent-stuck-unsent: intent unknown lookup unaccounted watch_from",
	"intent-resending: intent unknown sending again unaccounted",

	"handled-outside: handoff closed conflict handled_outside",
	"kept: handoff closed conflict keep",
	"adjusted: handoff closed conflict new_intent",
	"intent-contradicted: handoff closed failed",
	"saga-handled-outside: handoff closed failed handled_outside",
	"kept-watched: handoff closed failed keep",
	"saga-owner-undoing: handoff closed failed new_intent",
	"action-kept: handoff closed manual keep",
	"idle-kept: handoff closed manual keep escalated_to",
	"action-reviewed: handoff closed manual new_intent",
	"handled-outside: handoff closed partial",
	"kept-rest: handoff closed partial keep",
	"action-confirmed-looking: handoff closed unknown confirm_applied",
	"action-contradicted: handoff closed unknown confirm_not_applied",
	"paused: handoff open conflict",
	"claimed: handoff open conflict assignee notes",
	"intent-denied: handoff open denied",
	"intent-failed: handoff open failed",
	deadLetterTask + ": handoff open failed letter",
	"handoff-reading: handoff open failed read_due",
	"action-contradicted: handoff open manual",
	"idle: handoff open manual escalated_to",
	"paused: handoff open partial",
	"action-stuck-applied: handoff open unknown",

	"action-reviewed: task compensated",
	"compensated: task compensated undo",
	"intent-retry: task compensating",
	"saga-compensating: task compensating saga undo",
	"waiting: task compensating undo",
	"completed: task completed",
	"saga-completed: task completed saga",
	"open: task open",
	"saga-alternative: task open saga",
	"action-confirmed-refused: task partial",
	"idle: task partial deadline",
	deadLetterTask + ": task partial kept",
	"saga-stopped: task partial saga",
	"paused: task partial undo",
	"kept: task resolved",
	"idle-kept: task resolved deadline kept",
	"saga-kept: task resolved kept saga",
	"handled-outside: task resolved undo",
	"retired: task retired",

	"batch-unstarted: batch started=0",
	"batch-finished: batch started=1",
	"suspended: policy suspensions",
}
