package simulation

import (
	"time"

	"example.com/guard/internal/wire"
)

// The model systems. Each has a connector of the same name in testdata.
const (
	stock wire.SystemName = "stock"
	crm   wire.SystemName = "crm"
	pay   wire.SystemName = "pay"
	erp   wire.SystemName = "erp"
	books wire.SystemName = "books"
	desk  wire.SystemName = "desk"
	wiki  wire.SystemName = "wiki"
	bank  wire.SystemName = "bank"
)

// bankReadLag is the `read_lag` of its connector.
const bankReadLag = 2 * time.Second

// versioning is how a system numbers the states of a record.
type versioning int

const (
	exact       versioning = iota // a version is never used twice
	coarse                        // the whole second of the last write
	unversioned                   // there is none, so every write is unconditional
)

// traits are the ways in which the systems differ.
type traits struct {
	// remembers is how long it knows the key of a request that it applied. Then its lookup forgets it too.
	remembers time.Duration
	// lag is how far its reads can be behind. Its connector's `read_lag` is longer.
	lag        time.Duration
	versioning versioning
	// silent answers a write with no record and no version.
	silent bool
	// hasLines gives each record a part that its version does not cover.
	hasLines bool
	// newIDs gives another id to a record that is created again.
	newIDs bool
	// hasJobs answers 202, and does the work later.
	hasJobs bool
}

var (
	systems = []wire.SystemName{stock, crm, pay, erp, books, desk, wiki, bank}
	// sagaSystems are those that the sagas use. Their connectors declare nothing about fields or parts.
	sagaSystems = systems[:3]
	traitsOf    = map[wire.SystemName]traits{
		stock: {remembers: 30 * time.Second, lag: 200 * time.Millisecond},
		crm:   {lag: 200 * time.Millisecond},
		pay:   {remembers: 24 * time.Hour},
		erp:   {lag: 1500 * time.Millisecond, silent: true, hasLines: true, newIDs: true},
		books: {lag: 3500 * time.Millisecond},
		desk:  {lag: 1500 * time.Millisecond, versioning: coarse},
		wiki:  {lag: 1500 * time.Millisecond, versioning: unversioned},
		bank:  {remembers: 24 * time.Hour, lag: 1500 * time.Millisecond, hasJobs: true},
	}
)

// tolerates reports that the process owner lets the undo of such an action pass over a change to the field.
func tolerates(action wire.ActionType, f field, own fieldSet) bool {
	return action.System() == erp && opOf(action) == opAmend && f == score || action == "books.tag" && !own.has(f)
}

// byValue reports that the undo of such an action rests on a comparison of fields, which is blind to an edit that was
// reverted. Any other rests on a version alone.
func byValue(action wire.ActionType, system wire.SystemName) bool {
	return action == "books.tag" || traitsOf[system].silent || traitsOf[system].versioning != exact
}
