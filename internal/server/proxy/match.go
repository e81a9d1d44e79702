package proxy

import (
	"fmt"
	"slices"
	"strings"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/admission"
)

// match returns the one action or read that a request stands for, or says why there is none.
func match(system *connector.System, in *connector.Incoming) (*connector.Action, *connector.Read, *refusal.Error) {
	var matches []*connector.Action
	addressed, best := false, connector.RouteFromRequest
	for _, a := range system.Actions {
		addressed = addressed || a.Route != nil && a.Route.Addressed(in)
		if a.Route != nil && a.Route.Takes(in) {
			matches, best = append(matches, a), max(best, a.Route.Rank)
		}
	}
	matches = slices.DeleteFunc(matches, func(a *connector.Action) bool { return a.Route.Rank < best })
	read := slices.IndexFunc(system.Reads, func(r *connector.Read) bool { return r.Takes(in) })
	switch {
	case system.MCP != nil:
		return nil, nil, refusal.New(refusal.Forbidden, "route_undeclared", "%s is an MCP server, which the proxy cannot reach, so nothing was sent.", system.Name).
			Try("Call its tools at the guard's /mcp, or its actions at /v1/actions.")
	case len(matches) == 0 && read >= 0:
		return nil, system.Reads[read], nil
	case addressed && in.Task == "":
		return nil, nil, refusal.New(refusal.Malformed, "header_missing", "The request has no %s header.", admission.TaskHeader).
			In(admission.TaskHeader).Try("Name the task that this write belongs to.")
	case len(matches) == 1:
		return matches[0], nil, nil
	case len(matches) > 1:
		return nil, nil, refusal.New(refusal.Forbidden, "route_ambiguous", "%s %s fits both %s and %s, so it was not sent.", in.Method, truncatePath(in.Path), matches[0].Type, matches[1].Type).
			Try("Have the connector give them routes whose `when` tells them apart.")
	}
	return nil, nil, refusal.New(refusal.Forbidden, "route_undeclared", "%s %s is neither an action nor a read of %s, so it was not sent.", in.Method, truncatePath(in.Path), system.Name).
		Try("%s Do not reach the system another way.", hint(system, in))
}

// hint names what came closest.
func hint(system *connector.System, in *connector.Incoming) string {
	if connector.IsSafe(in.Method) {
		return "A connector lists what may be read under `reads`."
	}
	var hints []string
	for _, a := range system.Actions {
		switch {
		case a.Route == nil:
			hints = append(hints, fmt.Sprintf("%s has no `route`, and %s.", a.Type, a.NoRoute))
		case a.Route.Addressed(in):
			return fmt.Sprintf("%s has this path, but only when %s.", a.Type, a.Route.When)
		}
	}
	const most = 3
	return strings.Join(append([]string{"A write needs an action with a `route`."}, hints[:min(len(hints), most)]...), " ")
}

// truncatePath keeps a caller's path from filling the audit log.
func truncatePath(path string) string { return fmt.Sprintf("%.200s", path) }
