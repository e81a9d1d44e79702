package delivery

import (
	"slices"

	"example.com/guard/internal/task/phase"
)

//go:generate go run ../../tools/statediagram ../../docs/architecture.md

// Edge is one way in which the table can change a write's phase.
type Edge struct {
	From, To phase.Phase
	Triggers []string
}

// Edges returns the table without its conditions and effects, in its order. The state diagram is drawn from it.
func Edges() []Edge {
	var edges []Edge
	for _, r := range table {
		for _, p := range r.phases {
			if r.next(p) == p {
				continue
			}
			i := slices.IndexFunc(edges, func(e Edge) bool { return e.From == p && e.To == r.target })
			if i < 0 {
				i, edges = len(edges), append(edges, Edge{From: p, To: r.target})
			}
			for _, t := range r.triggers {
				if !slices.Contains(edges[i].Triggers, string(t)) {
					edges[i].Triggers = append(edges[i].Triggers, string(t))
				}
			}
		}
	}
	return edges
}
