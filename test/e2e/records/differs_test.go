package records

import (
	"encoding/json"
	"testing"

	"example.com/guard/model"
)

func capAt50(f fields) {
	if n, _ := f["discount"].(json.Number); len(n) == 2 && n > "50" {
		f["discount"] = json.Number("50")
	}
}

func TestActionSaysWhatWasNotStoredAsAsked(t *testing.T) {
	type differing struct {
		traits    traits
		connector keys
		request   model.ActionRequest
		want      []string
	}
	ignoring := traits{ignores: []string{"discount"}}
	each(t, map[string]differing{
		"ignored":            {ignoring, nil, updating(task, rec, `{"a":2,"discount":90}`), []string{"discount"}},
		"ignored and absent": {traits{ignores: []string{"bonus"}}, nil, updating(task, rec, `{"a":2,"bonus":90}`), []string{"bonus"}},
		"not cleared":        {ignoring, nil, updating(task, rec, `{"a":2,"discount":null}`), []string{"discount"}},
		"capped":             {traits{derive: capAt50}, nil, updating(task, rec, `{"discount":90}`), []string{"discount"}},
		"capped in a create": {traits{derive: capAt50}, nil, creating(task, `{"a":1,"discount":90}`), []string{"discount"}},
		"seen in a read-back": {
			traits{ignores: ignoring.ignores, answers: withNothing}, readBack, updating(task, rec, `{"a":2,"discount":90}`), []string{"discount"},
		},
		"the same number in other digits": {traits{derive: func(f fields) { f["a"] = json.Number("2.00") }}, nil, updating(task, rec, `{"a":2}`), nil},
		"an answer without the record":    {traits{answers: withID}, nil, updating(task, rec, `{"a":2}`), nil},
	}, func(t *testing.T, c differing) {
		w := start(t, c.traits, c.connector)
		w.crm.add(rec, `{"a":1,"discount":10}`)

		action := w.Agent.Act("set", c.request)

		equal(t, "differs", action.Differs, c.want)
		mentions(t, action.Next, c.want...)
	})
}
