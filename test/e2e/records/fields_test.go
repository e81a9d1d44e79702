package records

import (
	"strings"
	"testing"

	"example.com/guard/model"
)

// change is an update, and the record that its undo must bring back.
type change struct {
	traits        traits
	before, patch string
}

var updates = map[string]change{
	"a field is added":                 {traits{}, `{"a":1}`, `{"a":2,"discount":90}`},
	"only a field is added":            {traits{}, `{"a":1}`, `{"discount":90}`},
	"a field in scope is added":        {traits{}, `{"b":1}`, `{"a":2}`},
	"a field is removed":               {traits{}, `{"a":1,"note":"rush"}`, `{"note":null}`},
	"empty values are overwritten":     {traits{}, `{"a":0,"note":"","paid":false}`, `{"a":2,"note":"rush","paid":true}`},
	"a field is emptied and hidden":    {traits{omitsEmpty: true}, `{"a":1,"note":"rush"}`, `{"a":0,"note":""}`},
	"a list grows":                     {traits{}, `{"a":1,"tags":["x"]}`, `{"tags":["x","y"]}`},
	"a nested field changes":           {traits{}, `{"a":1,"address":{"city":"Bern","zip":"3000"}}`, `{"address":{"city":"Basel"}}`},
	"a nested object is added":         {traits{}, `{"a":1}`, `{"address":{"city":"Basel"}}`},
	"a nested object is removed":       {traits{}, `{"a":1,"address":{"city":"Bern"}}`, `{"address":null}`},
	"a name has a dot":                 {traits{}, `{"a":1,"x.y":1,"x":{"y":5}}`, `{"x.y":2}`},
	"a number has many digits":         {traits{}, `{"a":12345678901234567890.10}`, `{"a":12345678901234567890.11}`},
	"a value is longer than a receipt": {traits{}, `{"a":"` + strings.Repeat("x", 300<<10) + `"}`, `{"a":2}`},
	"a text becomes a number":          {traits{}, `{"a":"2"}`, `{"a":2}`},
	"an empty value is added":          {traits{}, `{"a":1}`, `{"paid":false}`},
	"a field is named as the input is": {traits{}, `{"a":1,"fields":"x"}`, `{"a":2,"fields":"y"}`},
	"nothing changes":                  {traits{}, `{"a":1}`, `{"a":1}`},
	"the system stamps":                {traits{stamps: true}, `{"a":1}`, `{"a":2}`},
}

func TestUndoBringsBackExactlyTheEarlierFields(t *testing.T) {
	each(t, map[string]keys{
		"the manual's recipe":               nil,
		"the manual's recipe, a wide scope": {update + "scope": "[a, discount, note, paid, tags, address]"},
		"restore":                           sendsRestore,
	}, func(t *testing.T, recipe keys) {
		w := start(t, traits{}, recipe)
		for name, c := range updates {
			t.Log(name)
			w.crm.locked(func() { w.crm.omitsEmpty, w.crm.stamps = c.traits.omitsEmpty, c.traits.stamps })
			id := slug(name)
			w.crm.add(id, c.before)
			equal(t, "differs", w.Agent.Act(id, updating(id, id, c.patch)).Differs, nil)

			w.undo(id)

			w.crm.want(id, c.before)
			w.wantUndone(id)
			w.wantVerified(id, true)
		}
	})
}

func TestUndoClearsAFieldThatTheSystemOmittedWhileEmpty(t *testing.T) {
	w := start(t, traits{omitsEmpty: true})
	w.crm.add(rec, `{"a":1,"discount":0}`)
	w.update("set", `{"a":2,"discount":90}`)

	w.undo(task)

	w.crm.want(rec, `{"a":1}`)
	w.wantUndone(task)
}

func TestUndoOfAnAddedNestedField(t *testing.T) {
	const before, patch = `{"a":1,"address":{"city":"Bern"}}`, `{"address":{"floor":3}}`
	t.Parallel()
	t.Run("the manual's recipe does not claim too much", func(t *testing.T) {
		w := start(t, traits{})
		w.crm.add(rec, before)
		w.update("set", patch)
		w.undo(task)
		w.wantHonest(task, rec, before)
	})
	t.Run("restore removes it", func(t *testing.T) {
		w := start(t, traits{}, sendsRestore)
		w.crm.add(rec, before)
		w.update("set", patch)
		w.undo(task)
		w.crm.want(rec, before)
		w.wantUndone(task)
	})
}

func TestUndoThatForgetsAFieldIsIncomplete(t *testing.T) {
	w := start(t, traits{}, keys{restore + "request.body": `{a: "{{ forward.before.a }}"}`})
	w.crm.add(rec, `{"a":1}`)
	w.update("set", `{"a":2,"discount":90}`)

	w.undo(task)

	w.crm.want(rec, `{"a":1,"discount":90}`)
	equal(t, "unrestored", w.wantHandoff("set", model.StateIncomplete).Intent.Unrestored, []string{"discount"})
}

func TestEveryWayToSendEarlierValuesIsHonest(t *testing.T) {
	each(t, map[string]string{
		"by name":    `{a: "{{ forward.before.a }}", discount: "{{ forward.before.discount }}"}`,
		"optionally": `{a: "{{ forward.before.?a }}", discount: "{{ forward.before.?discount }}"}`,
		"if it had":  `"{{ has(forward.before.discount) ? pick(forward.before, ['a', 'discount']) : pick(forward.before, ['a']) }}"`,
		"all":        `"{{ forward.before }}"`,
		"by pick":    `"{{ pick(forward.before, forward.input.fields) }}"`,
	}, func(t *testing.T, body string) {
		// Released files often leave `restores` out.
		w := start(t, traits{}, keys{restore + "request.body": body, restore + "restores": "", update + "scope": "[a, discount]"})
		for id, ignored := range map[string][]string{"stored": nil, "ignored": {"discount"}} {
			w.crm.ignore()
			w.crm.add(id, `{"a":1}`)
			w.Agent.Act(id, updating(id, id, `{"a":2,"discount":90}`))
			w.crm.ignore(ignored...)

			w.undo(id)

			w.wantHonest(id, id, `{"a":1}`)
		}
	})
}

func TestEvidenceKeepsEarlierValuesAndAbsence(t *testing.T) {
	w := start(t, traits{}, sendsRestore)
	w.crm.add(rec, `{"a":1,"b":5,"same":7,"other":8}`)

	evidence := w.update("set", `{"b":6,"same":7,"discount":90}`).Evidence
	w.undo(task)

	equal(t, "absent", evidence.Absent, []string{"discount"})
	equal(t, "before", []string{string(evidence.Before["a"]), string(evidence.Before["b"]), string(evidence.Before["discount"])}, []string{"1", "5", "null"})
	equal(t, "restore", parse(w.crm.Requests(patches)[1].Body), parse(`{"a":1,"b":5,"discount":null}`))
}

func TestStampedFieldsAreNeitherRestoredNorCompared(t *testing.T) {
	w := start(t, traits{stamps: true}, sendsRestore, stamped, keys{update + "scope": "[a, modified_at]"})
	w.crm.add(rec, `{"a":1}`)
	equal(t, "differs", w.update("set", `{"a":2,"modified_at":0}`).Differs, nil)

	w.undo(task)

	w.crm.want(rec, `{"a":1}`)
	w.wantUndone(task)
	w.wantVerified("set", true)
}

func TestFailedReadDoesNotClearAFieldThatReadsHide(t *testing.T) {
	w := start(t, traits{}, shortLag, keys{object + "fields": `"pick(response.body, ['id', 'a'])"`})
	w.crm.add(rec, `{"a":1,"discount":10}`)
	w.update("set", `{"a":2,"discount":90}`)
	w.crm.Answer(reads, status(503))

	w.undo(task)

	w.wantHonest(task, rec, `{"a":1,"discount":10}`)
}

func TestTextThatANumberOverwroteIsRestored(t *testing.T) {
	w := start(t, traits{}, shortLag, sendsRestore)
	w.crm.add(rec, `{"a":1,"release":"1.10"}`)
	w.update("set", `{"a":2,"release":1.1}`)

	w.undo(task)

	w.wantHonest(task, rec, `{"a":1,"release":"1.10"}`)
}
