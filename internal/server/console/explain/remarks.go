package explain

import (
	"strings"

	"example.com/guard/internal/server/console/i18n"
	"example.com/guard/model"
)

// ItemRemarks say what a step's result leaves out.
func ItemRemarks(item model.Item) (remarks []i18n.Message) {
	switch {
	case item.HeldFor != "":
		remarks = append(remarks, i18n.Msg("remark.held."+string(item.HeldFor)))
	case item.ActionState == model.StateSkipped:
		remarks = append(remarks, i18n.Msg("remark.dropped"))
	}
	if len(item.Differs) > 0 {
		remarks = append(remarks, i18n.Msg("did.differs", "system", item.System, "fields", strings.Join(item.Differs, ", ")))
	}
	if unverified(item.IntentState, item.Verified) {
		remarks = append(remarks, i18n.Msg("remark.unverified", "system", item.System))
	}
	return remarks
}

func unverified(state model.State, verified *bool) bool {
	return state == model.StateSucceeded && verified != nil && !*verified
}

// UndoRemarks say what an undo's state leaves out: what it passed over, what it did not restore, and what nobody checked.
func UndoRemarks(i *model.Intent) (remarks []i18n.Message) {
	add := func(key string, values ...string) {
		remarks = append(remarks, i18n.Msg(key, append(values, "system", i.System)...))
	}
	if len(i.Tolerated) > 0 {
		var fields []string
		for _, change := range i.Tolerated {
			fields = append(fields, change.Field)
		}
		add("remark.tolerated", "fields", strings.Join(fields, ", "), "why", i.Why)
	}
	if len(i.Unrestored) > 0 {
		add("since.unrestored", "fields", strings.Join(i.Unrestored, ", "))
	}
	if i.NewObject != "" {
		add("since.new_object", "new", i.NewObject)
	}
	if unverified(i.State, i.Verified) {
		add("remark.unverified")
	}
	if i.Condition != nil && i.Condition.Warning != "" && len(i.Attempts) > 0 {
		add("remark.unchecked")
	}
	return remarks
}
