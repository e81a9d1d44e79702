// Package entity turns a connector's `entities` into the objects, actions and reads that an engineer could have
// written by hand, so that one engine runs both.
//
// [Expand] works on YAML nodes alone. It lays an entity over `entity_defaults` and the conventions of plain REST,
// fills in its placeholders, and derives each verb's schema, lookup and undo. Until it returns, every string is as it
// was written, with its ${NAME} unexpanded, so that no variable's value is taken for a placeholder or gets stored.
package entity

import (
	"maps"
	"slices"

	"example.com/guard/internal/platform/yamlfile"
)

// entity is one entity with its defaults laid under it. It records the first error and continues.
type entity struct {
	filler
	name string
	// at is the entity's own node, and raw the merged one, whose placeholders are not filled in.
	at, raw *yamlfile.Node
	// file is raw decoded, for the values that decide what is derived.
	file File
	// schemas maps each field to its JSON Schema.
	schemas *yamlfile.Node
	// inherited are the connector's `defaults`.
	inherited *yamlfile.Node
}

// Expand returns the connector with the long form of its entities in their place.
func Expand(root *yamlfile.Node, env yamlfile.Env) (*yamlfile.Node, error) {
	written := root.Get("entities")
	if !written.IsNull() && written.Kind != yamlfile.Map {
		return nil, written.Errorf("expected a map; write each entity under its name")
	}
	defaults, all := root.Get("entity_defaults").AsWritten(), map[string]*entity{}
	for _, n := range written.Members() {
		if all[n.Key] = load(n.AsWritten(), defaults, root.Get("defaults").AsWritten(), env); all[n.Key].err != nil {
			return nil, all[n.Key].err
		}
	}
	if root = root.With("entities", nil).With("entity_defaults", nil); len(all) == 0 {
		return root, nil
	}
	long := map[string]*yamlfile.Node{"objects": written.New(yamlfile.Map), "actions": written.New(yamlfile.Map), "reads": written.New(yamlfile.List)}
	for _, n := range written.Items {
		e := all[n.Key]
		long["objects"].Items = append(long["objects"].Items, keyed(e.name, e.object(all)))
		long["actions"].Items = append(long["actions"].Items, e.actions()...)
		long["reads"].Items = append(long["reads"].Items, e.reads()...)
		if find := e.find(root); find != nil {
			long["reads"].Items = append(long["reads"].Items, find)
		}
	}
	for _, n := range written.Items { // a part's error is that of the entity it names
		if err := all[n.Key].err; err != nil {
			return nil, err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(long)) {
		if err := long[key].Expand(env); err != nil {
			return nil, err
		}
		joined, err := yamlfile.Join(long[key], root.Get(key))
		if err != nil {
			return nil, err
		}
		root = root.With(key, joined)
	}
	return root, nil
}

func load(own, defaults, inherited *yamlfile.Node, env yamlfile.Env) *entity {
	e := &entity{filler: filler{entity: own.Key}, name: own.Key, at: own, inherited: inherited}
	for _, layer := range []*yamlfile.Node{defaults, own} {
		if layer == own && own.IsNull() || !layer.IsNull() && layer.Kind != yamlfile.Map {
			e.fail(layer, "expected a map; give it keys such as `path` and `fields`")
			return e
		}
	}
	e.raw = merge(conventions().MovedTo(own), e.newMap().With("outcomes", inherited.Get("outcomes")), defaults, own)
	e.schemas = e.fieldSchemas()
	e.bindPlaceholders()

	// A key that is not used may name a placeholder that has no value, so those errors wait until it is.
	lenient := filler{values: e.values}
	decoded := lenient.fill(e.raw, nil)
	if e.err == nil {
		e.err = decoded.Expand(env)
	}
	if e.err == nil {
		e.err = yamlfile.Decode(decoded, &e.file)
	}
	e.check()
	return e
}

func (e *entity) bindPlaceholders() {
	e.values = map[string]*yamlfile.Node{"name": e.text(e.name), "schemas": e.schemas}
	for _, key := range []string{"path", "model", "key", "record_path"} {
		e.values[key] = e.raw.Get(key)
	}
	// What the guard writes by itself must be read too, where a read lists its fields.
	read := keysOf(e.schemas, e.raw.Get("cancel"))
	for _, verb := range verbs {
		if marker := e.raw.Get(string(verb)).Get("marker"); !marker.IsNull() && !slices.Contains(read, marker.Text) {
			read = append(read, marker.Text)
		}
	}
	e.values["fields"], e.values["writable"] = e.names(read), nil
	vars := e.raw.Get("vars")
	if !vars.IsNull() && vars.Kind != yamlfile.Map {
		e.fail(vars, "expected a map; write it as name: value")
	}
	for _, n := range vars.Members() {
		if _, taken := e.values[n.Key]; taken || slices.Contains([]string{"values", "field", "value", "items"}, n.Key) {
			e.fail(n, "$(%s) has a meaning already; choose another name", n.Key)
		}
		e.values[n.Key] = n
	}
	e.values["writable"] = e.names(e.writable())
	if e.raw.Get("read").Get("version").IsNull() {
		e.values["condition"] = e.newMap()
	}
}

// check refuses what would give a wrong action, or an error that speaks of keys which the engineer did not write.
func (e *entity) check() {
	for i, verb := range e.file.Verbs {
		e.checkVerb(e.raw.At("verbs"), verb)
		if slices.Index(e.file.Verbs, verb) != i {
			e.fail(e.raw.At("verbs"), "%s is there twice; keep one", verb)
		}
	}
	writable := e.writable()
	for _, list := range []struct {
		key   string
		names []string
	}{{"required", e.file.Required}, {"immutable", e.file.Immutable}, {"blank", keysOf(e.file.Blank)}} {
		for _, name := range list.names {
			if !slices.Contains(writable, name) {
				e.fail(e.raw.At(list.key), "%q is not a field that can be written; %s", name, yamlfile.Suggest(name, writable))
			}
		}
	}
	if marker := e.file.Create.Marker; slices.Contains(e.file.Required, marker) {
		e.fail(e.raw.At("required"), "the guard fills %s with its marker; take it off this list, or choose another `marker`", marker)
	}
	if e.file.Delete.Marker != "" {
		e.fail(e.raw.At("delete", "marker"), "a deleted record holds no marker; remove this")
	}
	for _, path := range [][]string{{"cancel"}, {"blank"}, {"create", "defaults"}, {"update", "defaults"}} {
		if n := e.filled(nil, path...); !n.IsNull() && (n.Kind != yamlfile.Map || len(n.Items) == 0) {
			e.fail(n, "expected fields and their values, such as { state: cancelled }")
		}
	}
}

func (e *entity) checkVerb(at *yamlfile.Node, verb Verb) {
	if !slices.Contains(verbs, verb) {
		e.fail(at, "%q is not a verb; %s", verb, yamlfile.Suggest(string(verb), []string{string(Create), string(Update), string(Delete)}))
	}
}
