package simulation

import (
	"testing"

	"example.com/guard/internal/wire"
)

func TestOnlyALaterRestoreContinuesAChain(t *testing.T) {
	b, record := newBusiness(values{}), oldRecord(stock)
	apply := func(kind op, id, undoes wire.WriteID) pin {
		_, e := b.apply(stock, write{Op: kind, ID: id, Object: record, Undoes: undoes, Fields: patch{}.with(qty, 1)}, epoch)
		return pin{record, e.after.version}
	}
	apply(opAmend, "earlier", "")
	restoredBefore := apply(opRestore, "undo-earlier", "earlier")
	apply(opAmend, "overtaken", "")
	base := apply(opAmend, "base", "")
	amended := apply(opAmend, "later", "")
	restoredAfter := apply(opRestore, "undo-later", "later")
	restoredOutOfOrder := apply(opRestore, "undo-overtaken", "overtaken")

	for name, c := range map[string]struct {
		base, sent pin
		want       bool
	}{
		"a later write's restore":                  {base, restoredAfter, true},
		"a restore that came before the write":     {base, restoredBefore, false},
		"a later restore of an earlier write":      {base, restoredOutOfOrder, false},
		"an amendment":                             {base, amended, false},
		"a base that the record never had":         {pin{record, "v999"}, restoredAfter, false},
		"a base from before the task, by an owner": {pin{record, firstVersion}, restoredBefore, true},
	} {
		if got := b.leftByLaterRestore(c.base, c.sent); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
