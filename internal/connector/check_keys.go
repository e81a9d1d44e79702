package connector

import (
	"strings"

	"example.com/guard/internal/wire"
)

// checkKeys refuses a request in which two tenants' ids could make the same key: callers choose their
// ids, so one tenant could be handed another's answer.
func (c *compiler) checkKeys(r *request) {
	if len(c.system.Tenants) < 2 {
		return
	}
	for _, t := range r.templates {
		if !t.Uses("request.id") || t.inBody && r.Uses("request.uuid") { // request.uuid is the key, so an id in the body is only informational
			continue
		}
		c.check(t.Uses("tenant") && !couldCollide(t, c.system.Tenants), t.at,
			"several tenants share this system, and their request.id values could collide; use request.uuid")
	}
}

// couldCollide renders the key around a placeholder id for each tenant. Two keys can collide if one's text before the
// id is a prefix of the other's, and one's text after it is a suffix of the other's, as with tenants "a" and "a-b".
func couldCollide(t requestTemplate, tenants []wire.Tenant) bool {
	const id = "\x00"
	var befores, afters []string
	for _, tenant := range tenants {
		key, err := t.Text(values(wire.Vars{Tenant: tenant, RequestID: id}))
		before, after, found := strings.Cut(key, id)
		if err != nil || !found {
			return false // it is computed from more than can be known at load
		}
		for i := range befores {
			if overlap(strings.HasPrefix, before, befores[i]) && overlap(strings.HasSuffix, after, afters[i]) {
				return true
			}
		}
		befores, afters = append(befores, before), append(afters, after)
	}
	return false
}

func overlap(has func(s, part string) bool, a, b string) bool { return has(a, b) || has(b, a) }
