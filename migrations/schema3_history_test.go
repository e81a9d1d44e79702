package migrations_test

import (
	"slices"
	"testing"
	"time"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestSchema3WritesJoinTheirRecordsHistories(t *testing.T) {
	t.Parallel()
	// PostgreSQL refuses to take any text out of a document that has an escaped NUL.
	const withNUL = `UPDATE writes SET body = replace(body::text, '"input":{"', '"input":{"text":"a\u0000b","')::json WHERE kind = 'action' AND state = 'succeeded';`
	d := deploy(t, load(t, 3, aged(t, read(t, dumpFile(3)), time.Second)+withNUL))
	d.Use(d.Replica())

	found := 0
	for _, action := range guardtest.Get[model.ActionList](d.Owner, "/v1/actions?state=succeeded&limit=200").Items {
		if action.Evidence.Object == "" {
			continue
		}
		history := guardtest.Get[model.ActionList](d.Owner, "/v1/actions?system="+action.System+"&object="+action.Evidence.Object)
		if found++; !slices.ContainsFunc(history.Items, func(a model.Action) bool { return a.ID == action.ID }) {
			t.Errorf("%s is not in the history of %s", action.ID, action.Evidence.Object)
		}
	}
	if found < 50 {
		t.Errorf("only %d actions have an object", found)
	}
}
