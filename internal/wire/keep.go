package wire

// A value that a connector's `keep` leaves out is a text that begins with NotKeptMark. In a record the rest of it is a
// keyed hash. A receipt has NotKept, and so has all that is shown, but for a diff's NotKeptChanged.
const (
	NotKeptMark    = "[not kept"
	NotKept        = NotKeptMark + "]"
	NotKeptChanged = NotKeptMark + ", changed]"
)

// Keep names the fields of an action's record that are stored in the clear, beside those that its input mentions. It is
// fixed when the action is recorded, so that all its reads and answers compare alike. A value is never changed.
type Keep struct {
	// Named are the connector's `keep`, and the fields that hold the version.
	Named []string `json:"named,omitempty"`
	// Written are those that the action or an undo of it sets.
	Written []string `json:"written,omitempty"`
	// Listed are the keys of the items that a create sends, by which its parts are checked.
	Listed []string `json:"listed,omitempty"`
}

// Keeper reduces what a system says of one action's record to what may be stored.
type Keeper interface {
	Observation(Observation) Observation
}

// Kept reduces an observation to what the call's action stores.
func (v Vars) Kept(o Observation) Observation {
	if v.Keep == nil {
		return o
	}
	return v.Keep.Observation(o)
}
