package records

import (
	"testing"

	"example.com/guard/model"
)

// Every redacted value reads the same in evidence, so a comparison cannot pass because of that.

var redacts = keys{"redact": "[iban]"}

func TestEditOfARedactedFieldStands(t *testing.T) {
	const record = `{"id":"R","a":1,"iban":"old","lines":[{"qty":2,"iban":"old"}]}`
	edit := func(w *world, id string) { w.crm.edit(id, `{"iban":"a person's"}`) }
	type hidden struct {
		setup
		id  string
		run func(*world)
	}
	afterCreate := func(id string) func(*world) {
		return func(w *world) {
			w.create("create", record)
			edit(w, id)
		}
	}
	each(t, map[string]hidden{
		"in a part":      {setup{traits{}, []keys{hasLines}}, line, afterCreate(line)},
		"under tolerate": {setup{traits{}, []keys{{remove + "tolerate": "{fields: [score], why: Harmless.}"}}}, rec, afterCreate(rec)},
		"before a read-back": {setup{traits{answers: withVersion}, []keys{readBack}}, rec, func(w *world) {
			w.create("create", record)
			w.during("set", `{"a":2}`, func() { edit(w, rec) })
		}},
	}, func(t *testing.T, c hidden) {
		w := c.start(t, redacts, shortLag)
		c.run(w)

		w.undo(task)

		equal(t, "the edit", w.crm.latest(c.id).fields["iban"], "a person's")
		w.wantTask(task, model.TaskStatePartial)
	})
}

func TestRedactedFieldThatTheActionChangedIsNotCalledRestored(t *testing.T) {
	each(t, map[string]keys{"the manual's recipe": nil, "restore": sendsRestore}, func(t *testing.T, recipe keys) {
		w := start(t, traits{}, redacts, recipe)
		w.crm.add(rec, `{"a":1,"iban":"old"}`)
		w.update("set", `{"a":2,"iban":"new"}`)

		w.undo(task)

		w.wantHonest(task, rec, `{"a":1,"iban":"old"}`)
	})
}
