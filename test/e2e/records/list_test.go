package records

import (
	"net/url"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
)

func TestListsFilterByRecord(t *testing.T) {
	w := amended(t, 3)
	w.Agent.Act("again", updating("T1", rec, `{"a":5}`))
	id := w.Agent.Act("create", creating("T2", `{"a":1}`)).Evidence.Object
	type page struct {
		Items      []struct{ ID string }
		NextCursor string `json:"next_cursor"`
	}
	// Pages of two, so that the filter must hold across a cursor.
	list := func(path string) (ids []string) {
		for cursor := ""; ; {
			p := guardtest.Get[page](w.Agent, "/v1/"+path+"&limit=2&cursor="+cursor)
			for _, item := range p.Items {
				ids = append(ids, item.ID)
			}
			if cursor = url.QueryEscape(p.NextCursor); cursor == "" {
				return ids
			}
		}
	}

	for path, want := range map[string][]string{
		"actions?system=crm&object=R":         {"again", "a3", "a2", "a1"},
		"actions?object=R&task=T1":            {"again", "a1"},
		"actions?object=R&state=failed":       nil,
		"actions?system=crm&object=" + id:     {"create"},
		"actions?system=crm":                  {"create", "again", "a3", "a2", "a1"},
		"actions?system=erp&object=R":         nil,
		"tasks?system=crm&object=R":           {"T3", "T2", "T1"},
		"tasks?object=" + id:                  {"T2"},
		"tasks?object=R&state=compensated":    nil,
		"tasks?system=erp":                    nil,
		"tasks?system=crm&object=never-there": nil,
	} {
		equal(t, path, list(path), want)
	}
}
