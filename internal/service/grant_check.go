package service

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/limit"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

var actionPattern = regexp.MustCompile(`^(\*|[\w*-]+\.[\w*-]+)$`)

// grantOf refuses a grant with a part that could have no effect, since its author would believe that it has.
func grantOf(id access.GrantID, r model.Grant) (g access.Grant, err error) {
	g = access.Grant{
		ID: id, Principal: r.Principal, Permissions: convert[access.Permission](r.Permissions), Systems: convert[wire.SystemName](r.Systems),
		Tasks: access.Reach(r.Tasks), Actions: convert[access.Pattern](r.Actions), OnExceed: access.OnExceed(r.OnExceed),
	}
	acts := slices.Contains(g.Permissions, access.Act)
	switch wrong := slices.IndexFunc(r.Actions, func(p string) bool { return !actionPattern.MatchString(p) }); {
	case wrong >= 0:
		return g, refusal.Field("actions", "%q is not an action type.", r.Actions[wrong]).Try("Write `system.action`, where * stands for any text.")
	case g.Tasks == access.GroupTasks && g.Group() == "":
		return g, refusal.Field("tasks", "`tasks: group` needs a principal that is a group.").Try("Use `group:NAME`, or `tasks: own`.")
	case slices.Contains(g.Permissions, access.Erase) && g.Tasks != access.AnyTask:
		return g, refusal.Field("tasks", "`erase` needs `tasks: any`, because a record's values may be in anybody's tasks.").Try("Give `erase` in a grant of its own.")
	case len(r.Actions) > 0 && !acts:
		return g, refusal.Field("actions", "`actions` narrows `act`, which this grant does not give.")
	case len(r.Limits) > 0 && !acts:
		return g, refusal.Field("limits", "A limit applies to the writes that its grant allows, and this grant does not give `act`.")
	case g.OnExceed == access.Suspend && len(r.Limits) == 0:
		return g, refusal.Field("on_exceed", "The grant has no limit to exceed.").Try("Add `limits`.")
	case r.UndoGrace != "" && !slices.Contains(g.Permissions, access.Compensate):
		return g, refusal.Field("undo_grace", "`undo_grace` extends `compensate`, which this grant does not give.")
	}
	if r.UndoGrace != "" {
		if g.UndoGrace, err = periodOf("undo_grace", r.UndoGrace); err != nil {
			return g, err
		}
	}
	for i, given := range r.Limits {
		l, err := limitOf(given)
		if err == nil && slices.ContainsFunc(g.Limits, func(other access.Limit) bool { return limit.Repeats(l, other) }) {
			err = refusal.Field("", "An earlier limit counts the same over the same time.").Try("Keep the lower of the two.")
		}
		if err != nil {
			return g, refusal.Within(err, fmt.Sprintf("limits[%d]", i))
		}
		g.Limits = append(g.Limits, l)
	}
	return g, nil
}

func limitOf(r model.WriteLimit) (l access.Limit, err error) {
	switch l = (access.Limit{Sum: r.Sum, Max: r.Max}); {
	case r.Writes != nil && r.Sum == "" && r.Max == "":
		l.Max = json.Number(strconv.FormatInt(*r.Writes, 10))
	case r.Writes != nil || r.Sum == "" || r.Max == "":
		return l, refusal.Field("", "A limit has either `writes`, or `sum` and `max`.")
	default:
		if _, err := limit.Fields(r.Sum); err != nil {
			return l, refusal.Field("sum", "`sum` is not valid: %v.", err).Try("Name a number in the input, such as `input.amount`.")
		}
	}
	if !limit.IsAmount(l.Max.String()) {
		return l, refusal.Field("max", "%s is negative, or has too many digits.", l.Max)
	}
	l.Per, err = periodOf("per", r.Per)
	return l, err
}

const longestPeriod = 366 * 24 * time.Hour

func periodOf(field, text string) (access.Period, error) {
	length, err := yamlfile.ParseDuration(text)
	if err != nil || length == 0 || length > longestPeriod {
		return access.Period{}, refusal.Field(field, "`%s` must be a length of time, of more than zero and up to 366 days.", field).Try("Give it a unit, as in 15m, 24h or 7d.")
	}
	return access.Period{Text: text, Length: length}, nil
}

// grantWarnings only warns of what no connector defines, because one may come later. It names nothing of another tenant.
func (s *Service) grantWarnings(tenant wire.Tenant, g access.Grant) (warnings []string) {
	var systems, types []string
	var covered []*connector.Action
	for _, system := range s.engine.Connectors().Systems() {
		if !system.Serves(tenant) {
			continue
		}
		systems = append(systems, string(system.Name))
		for _, a := range system.Actions {
			if types = append(types, string(a.Type)); g.Includes(a.Type) {
				covered = append(covered, a)
			}
		}
	}
	for i, name := range g.Systems {
		if name != access.AllSystems && !slices.Contains(systems, string(name)) && !slices.Contains(g.Systems[:i], name) {
			warnings = append(warnings, fmt.Sprintf("This tenant has no system %q yet; %s", name, yamlfile.Suggest(string(name), systems)))
		}
	}
	for _, p := range g.Actions {
		if !slices.ContainsFunc(covered, func(a *connector.Action) bool { return p.Matches(a.Type) }) {
			warnings = append(warnings, fmt.Sprintf("No action of the grant's systems is %q yet; %s", p, yamlfile.Suggest(string(p), types)))
		}
	}
	for _, l := range g.Limits {
		if free := uncounted(l, covered); len(free) > 0 {
			const named = 10
			warnings = append(warnings, fmt.Sprintf("The limit on %s counts nothing for %d of the grant's %d actions, whose input has no such field, such as %s.",
				l.Sum, len(free), len(covered), strings.Join(free[:min(len(free), named)], ", ")))
		}
	}
	return warnings
}

// uncounted returns the actions that take none of the fields that the limit sums.
func uncounted(l access.Limit, actions []*connector.Action) (types []string) {
	paths, _ := limit.Fields(l.Sum) // a count of writes has none
	for _, a := range actions {
		takes := func(path []string) bool {
			return len(path) > 0 && path[0] == "fields" && a.NamesFields() || mayTake(a.InputSchema, path)
		}
		if len(paths) > 0 && !slices.ContainsFunc(paths, takes) {
			types = append(types, string(a.Type))
		}
	}
	return types
}

// mayTake reports whether a schema declares the path, as far as its plain `properties` tell.
func mayTake(schema json.RawMessage, path []string) bool {
	var s struct {
		Properties map[string]json.RawMessage `json:"properties"`
	}
	if len(path) == 0 || json.Unmarshal(schema, &s) != nil || s.Properties == nil {
		return true
	}
	return s.Properties[path[0]] != nil && mayTake(s.Properties[path[0]], path[1:])
}
