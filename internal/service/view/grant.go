package view

import (
	"example.com/guard/internal/access"
	"example.com/guard/model"
)

// Grant shows a grant, without its warnings.
func Grant(g access.Grant) model.Grant {
	out := model.Grant{
		ID: string(g.ID), Principal: g.Principal, Permissions: convert[model.Permission](g.Permissions), Systems: convert[string](g.Systems), Tasks: model.Reach(g.Tasks),
		OnExceed: model.OnExceed(g.OnExceed), UndoGrace: g.UndoGrace.Text,
	}
	if len(g.Actions) > 0 {
		out.Actions = convert[string](g.Actions)
	}
	for _, l := range g.Limits {
		shown := model.WriteLimit{Sum: l.Sum, Max: l.Max, Per: l.Per.Text}
		if l.Sum == "" {
			writes, _ := l.Max.Int64()
			shown.Writes, shown.Max = &writes, ""
		}
		out.Limits = append(out.Limits, shown)
	}
	return out
}

func convert[To, From ~string](names []From) []To {
	out := make([]To, len(names))
	for i, name := range names {
		out[i] = To(name)
	}
	return out
}
