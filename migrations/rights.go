package migrations

// rights are what the serving role may do with one table or sequence.
type rights struct {
	// whole are privileges on all of it.
	whole []string
	// update are the columns that it may change, where that is not all. A row's key is never one, since moving a row hides it.
	update []string
}

var (
	read   = []string{"SELECT"}
	add    = []string{"SELECT", "INSERT"}
	change = []string{"SELECT", "INSERT", "UPDATE"}
	manage = []string{"SELECT", "INSERT", "UPDATE", "DELETE"}
	number = []string{"USAGE"}
)

// relations decides on every table and sequence, River's too. A test fails for one that is not here.
var relations = map[string]rights{
	"events":      {whole: add},
	"requests":    {whole: add},
	"definitions": {whole: add},
	"tasks":       {add, []string{"revision", "previous", "state", "systems", "updated_at", "due", "body"}},
	"writes": {add, []string{
		"revision", "state", "digest", "claim", "source", "object", "queued_behind", "held", "holder", "released_at", "due",
		"labels", "body", "large", "evidence", "evidence_outline",
	}},
	"handoffs": {add, []string{"revision", "state", "systems", "owner", "assignee", "escalated_to", "next_check_at", "due", "undo_at", "body"}},
	"batches":  {add, []string{"due", "lease", "control", "tally", "body"}},
	"policies": {add, []string{"revision", "body"}},
	"clock":    {read, []string{"ahead", "gap_at", "rolled_back_at"}},
	"feed":     {read, []string{"shift", "server_started_at", "switched_at", "retained_since"}},

	"seals":            {add, []string{"salts", "salted_tasks", "salted_since"}},
	"released_history": {whole: read},
	"sent_checkpoints": {add, []string{"hash", "sent_at"}},
	"unkeyed_tasks":    {whole: []string{"SELECT", "DELETE"}},

	"batch_parts":   {whole: manage},
	"previews":      {whole: manage},
	"preview_parts": {whole: manage},

	"token_chains": {whole: change},
	"charges":      {whole: manage}, // locking a row takes UPDATE
	"keyring":      {whole: manage},
	"notices":      {whole: manage},
	"outages":      {whole: manage},
	"passes":       {whole: manage},
	"people":       {whole: manage},

	"river_job":                 {whole: manage},
	"river_leader":              {whole: manage},
	"river_notification":        {whole: manage},
	"river_queue":               {whole: manage},
	"river_job_id_seq":          {whole: number},
	"river_notification_id_seq": {whole: number},

	"river_migration":        {whole: read},
	"schema_versions":        {whole: read},
	"serving_role":           {whole: read},
	"notices_id_seq":         {}, // an identity column needs no right to its sequence
	"schema_versions_id_seq": {},
}

// functions says of every function whether the serving role calls it. A trigger's needs no right.
var functions = map[string]bool{
	"erase_history":              true,
	"erasing":                    true,
	"evidence_erased":            true,
	"reason_erased":              true,
	"retire_audit":               true,
	"retire_tasks":               true,
	"decision_of":                true,
	"document_text":              true,
	"document_time":              true,
	"river_job_state_in_bitmask": true,

	"begin_retiring": false,
	"charge":         false,
	"keep_decision":  false,
	"keep_events":    false,
	"keep_evidence":  false,
	"log_retired":    false,
	"refuse":         false,
}
