package main

import "example.com/guard/test/simulation"

// mutation replaces sound, which the file must have exactly once, with broken.
type mutation struct {
	name          string
	breaks        simulation.Promise
	file          string
	sound, broken string
}

var mutations = []mutation{
	{
		"the version pin follows a fresh read", simulation.P2, "internal/delivery/send.go",
		"tx.NoteRead(w, read)\n", "tx.NoteRead(w, read)\nw.Expected = read.Version\n",
	},
	{
		"the fence lets a stalled worker in", simulation.P3, "internal/lifecycle/observe.go",
		"case w.FencingToken != call.FencingToken:", "case false:",
	},
	{
		"permission is not checked again", simulation.P5, "internal/delivery/send.go",
		"why := Forbidden(tx, w); why != \"\"", "why := Forbidden(tx, w); false",
	},
	{
		"an agent's word counts as evidence", simulation.P1, "internal/intent/assess.go",
		"why := distrust(def, c, action.Evidence); why != \"\"", "why := distrust(def, c, action.Evidence); false",
	},
	{
		"a lost lease counts as not sent", simulation.P4, "internal/delivery/operation.go",
		"Outcome: wire.Unknown, Reason: \"The send did not", "Outcome: wire.Rejected, Reason: \"The send did not",
	},
	{
		"a changed handoff is not stored", simulation.P6, "internal/handoff/open.go",
		"group.Revision++\n\t\ttx.PutHandoff(group)", "group.Revision++",
	},
	{
		"an unknown write gets no handoff", simulation.P7, "internal/handoff/open.go",
		"case w.Stuck():", "case false:",
	},
	{
		"a kept write counts as undone", simulation.P8, "internal/lifecycle/advance.go",
		"if c.Kept > 0 {", "if false {",
	},
}
