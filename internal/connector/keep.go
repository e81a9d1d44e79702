package connector

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/record"
	"example.com/guard/internal/wire"
)

// An object's `keep` names the fields that are stored in the clear. record.Lens hashes the rest.

// keep returns nil for an object that keeps all.
func (c *compiler) keep(object *yamlfile.Node, names []string) record.Names {
	at := object.Get("keep")
	if at.IsNull() {
		c.check(at == nil, object.At("keep"), "give a list of fields, or [] to keep only what an undo needs; remove this to keep the whole record")
		return nil
	}
	for i, name := range names {
		at := at.At(strconv.Itoa(i))
		c.check(!slices.Contains(strings.Split(name, "."), "") && name == strings.TrimSpace(name) && !strings.Contains(name, "*"), at,
			"%q is not a field's name, or a path such as address.country", name)
		c.check(!c.system.Redacts(strings.Split(name, ".")...), at, "%s is listed under `redact`, so it is never stored; take it off one of the two lists", name)
	}
	return append(record.Names{}, names...)
}

// checkPartsKept refuses an object that would store whole, as its parts, the records of one that keeps less.
func (c *compiler) checkPartsKept(at *yamlfile.Node, objects map[string]*Object) {
	for _, n := range at.Members() {
		for _, part := range objects[n.Key].Parts {
			item := objects[part.Object]
			c.check(objects[n.Key].keep != nil || item == nil || item.keep == nil, n.At("parts", part.Name),
				"%s keeps less, and this part would store its records whole; give %s a `keep` too", part.Object, n.Key)
		}
	}
}

// keepsAll also holds for a delete whose undo sends the record back, since that needs every field.
func (a *Action) keepsAll() bool {
	return a.Object == nil || a.Object.keep == nil ||
		a.Removes && slices.ContainsFunc(a.Compensations, func(c *Compensation) bool { return c.UsesBefore || c.request.Uses("forward.parts") })
}

// Keep returns what a new action stores of its record in the clear, or nil for all of it. vars has the redacted input.
func (a *Action) Keep(vars wire.Vars) *wire.Keep {
	if a.keepsAll() {
		return nil
	}
	// With an empty record, a body has only what the request itself sets.
	none := wire.Fields{}
	vars.Current, vars.Version, vars.Object = none, wire.Version{Text: "1"}, cmp.Or(vars.Object, "1")
	input, body := vars.Input, a.Body(vars).Body
	written, listed := record.KeysIn(body)
	vars.Input, vars.Forward = nil, &wire.Forward{Input: input, Object: vars.Object, Version: vars.Version, Before: none, Written: none, Restore: none}
	for _, c := range a.Compensations {
		keys, _ := record.KeysIn(c.Body(vars).Body)
		written = append(written, keys...)
	}
	// The input's keys may be data, which must go when the input does.
	mentioned, _ := record.KeysIn(input)
	written = slices.DeleteFunc(written, func(key string) bool {
		_, found := slices.BinarySearch(mentioned, key)
		return found
	})
	keep := &wire.Keep{Named: a.Object.keep, Written: slices.Compact(slices.Sorted(slices.Values(slices.Concat(written, a.Sets))))}
	if !a.IsUpdate() && a.Object.HasParts() {
		keep.Listed = listed
	}
	return keep
}

// alwaysWrites returns the fields that the connector's text shows the action or an undo of it to set.
func (a *Action) alwaysWrites() record.Names {
	names := slices.Concat(a.Scope, a.bodyKeys)
	for _, c := range a.Compensations {
		names = append(names, c.bodyKeys...)
	}
	return names
}

// mapKey matches a key of a map that an expression spells out.
var mapKey = regexp.MustCompile(`[{,]\s*\??\s*(?:'([^'\\]+)'|\\"([^"\\]+)\\")\s*:`)

// bodyKeys returns the keys that a request's body spells out, in YAML or in an expression.
func bodyKeys(request *yamlfile.Node) (keys []string) {
	for _, name := range []string{"body", "form", "arguments"} {
		if n := request.Get(name); n != nil {
			all, _ := record.KeysIn(n.UnexpandedJSON())
			keys = append(keys, all...)
			for _, match := range mapKey.FindAllStringSubmatch(strings.ReplaceAll(string(n.UnexpandedJSON()), `\n`, " "), -1) {
				keys = append(keys, match[1]+match[2])
			}
		}
	}
	return keys
}

// Hashes reports that a path in the action's evidence, such as written.email or receipt.body.email, is not sure to be kept.
// Of a whole record or receipt it says nothing.
func (a *Action) Hashes(evidence ...string) bool {
	path := slices.DeleteFunc(slices.Clone(evidence), func(key string) bool {
		_, err := strconv.Atoi(key)
		return err == nil || key == "?"
	})
	if a.keepsAll() || len(path) < 2 {
		return false
	}
	named, field := a.Object.keep, strings.Join(path[1:], ".")
	switch {
	case path[0] == "receipt" && path[1] == "headers":
		return len(path) > 2 && !named.NamesHeader(path[2])
	case path[0] == "receipt":
		return path[1] == "body" && len(path) > 2 && !named.NamesTail(path[2:]...)
	case path[0] == "parts":
		return !named.Overlaps(field) && !a.Sets.Overlaps(path[1])
	case path[0] == "written", path[0] == "before":
		return !named.Overlaps(field) && !a.Sets.Overlaps(path[1]) && !strings.EqualFold(path[1], "id")
	}
	return false
}

// checkKept refuses an expression that needs a value which the action's object does not keep. What an expression picks
// only when it runs is checked then: see Withholding.
func (c *compiler) checkKept(at *yamlfile.Node, a *Action) {
	if a.keepsAll() || c.err != nil {
		return
	}
	check := func(at *yamlfile.Node, used expr.Refs, whole ...string) {
		for _, ref := range used {
			path := strings.Split(ref, ".")
			switch path[0] {
			case "current", "restore":
				path[0] = "before"
			case "forward":
				path = path[1:]
			default:
				continue
			}
			c.check(!a.Hashes(path...), at, "%s needs a value that object %s does not keep; add the field to its `keep`, or do without it", ref, a.Object.Name)
			c.check(!slices.Contains(whole, ref), at,
				"%s holds fields that object %s does not keep; name the fields that it needs, or in an undo send `restore`, merged into `current` if it must be the whole record", ref, a.Object.Name)
		}
	}
	// A request sees the read that has just come. All else sees only what is stored.
	check(at.At("request"), a.request.Refs)
	check(at, a.answerRefs(), "current")
	stored := []string{"forward", "forward.parts", "forward.receipt", "forward.receipt.body"}
	if len(a.Scope) == 0 {
		stored = append(stored, "forward.before", "forward.written")
	}
	for _, u := range a.Compensations {
		at := at.At("compensations", u.Name)
		check(at.At("request"), u.request.Refs, stored...)
		check(at.At("require"), refs(u.require))
		check(at.At("ensure"), refs(u.ensure))
		check(at, u.answerRefs())
	}
}
