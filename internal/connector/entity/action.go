package entity

import (
	"fmt"
	"slices"
	"strings"

	"example.com/guard/internal/platform/yamlfile"
)

// input is how an action's input becomes a write.
type input struct {
	verb                       Verb
	description, schema, scope *yamlfile.Node
	// target and values are expressions for the record's id and for the fields to write.
	target, values string
	// further is its entry under the entity's `actions`, if it has one.
	further *yamlfile.Node
}

// actions returns the entity's entries under `actions`.
func (e *entity) actions() (actions []*yamlfile.Node) {
	further := e.filled(nil, "actions")
	var named []string
	for _, verb := range e.file.Verbs {
		name, in := string(verb)+"_"+e.name, e.standardInput(verb)
		if n := further.Get(name); n != nil {
			in = e.either(n, in, e.furtherInput(n))
		}
		// The proxy takes the request as a caller would send it, with no marker or defaults.
		route := e.newMap().With("request", e.filled(bindings{"values": "input.fields"}, string(verb), "request"))
		named, actions = append(named, name), append(actions, keyed(name, e.action(in).With("route", route)))
	}
	for _, n := range further.Members() {
		if !slices.Contains(named, n.Key) {
			actions = append(actions, keyed(n.Key, over(n.New(yamlfile.Map), e.action(e.furtherInput(n)))))
		}
	}
	return actions
}

var descriptions = map[Verb]string{
	Create: "Create one %s.",
	Update: "Change fields of one %s. Those that are left out stay as they are.",
	Delete: "Delete one %s.",
}

func (e *entity) standardInput(verb Verb) input {
	description := fmt.Sprintf(descriptions[verb], strings.ReplaceAll(e.name, "_", " ")) + " " + e.expression(nil, "description")
	in := input{verb: verb, description: e.text(strings.TrimSpace(description)), schema: e.inputSchema(verb), values: "input.fields"}
	if verb != Create {
		in.target = "input.id"
	}
	return in
}

func (e *entity) furtherInput(n *yamlfile.Node) input {
	f := e.file.Actions[n.Key]
	e.checkVerb(n.At("verb"), f.Verb)
	switch {
	case (f.Verb == Create) != (f.Target == ""):
		e.fail(n.At("target"), "an update or a delete names its record in `target`, and a create does not")
	case (f.Verb == Delete) != (f.Values == ""):
		e.fail(n.At("values"), "a create or an update gives its fields in `values`, and a delete does not")
	case f.Verb == Update && len(f.Scope) == 0 && e.updateHidesFields():
		e.fail(n, "the update's body is text, so the guard cannot tell which fields this writes; list them in `scope`")
	}
	in := input{verb: f.Verb, further: n, description: given(n.Get("description")), schema: given(n.Get("input_schema")), scope: given(n.Get("scope"))}
	if f.Target != "" {
		in.target = n.Get("target").Text
	}
	if f.Values != "" {
		in.values = n.Get("values").Text
	}
	return in
}

// updateHidesFields reports a text body that the guard cannot compare with a record, as it can the maps given to to_xml.
func (e *entity) updateHidesFields() bool {
	text := e.file.Update.Request.Get("text")
	return !text.IsNull() && !mentions(text, "to_xml")
}

// either returns an input that may be the verb's own or the other.
func (e *entity) either(at *yamlfile.Node, standard, other input) input {
	if other.verb != standard.verb || other.schema == nil {
		e.fail(at, "this is the name of the action for `%s`, so it needs that `verb` and an `input_schema`", standard.verb)
		return standard
	}
	if other.scope != nil && other.verb != Create {
		e.fail(other.scope, "callers of this action choose its fields, so it has no `scope`; remove this")
	}
	telling := "fields"
	if standard.verb == Delete {
		telling = "id"
	}
	isStandard := "has(input." + telling + ")"
	// Whatever has that key is taken for the verb's own input, so it must meet the verb's own schema.
	if others := other.schema.Get("additionalProperties"); others == nil || others.Text != "false" || other.schema.Get("properties").Get(telling) != nil {
		other.schema = other.schema.With("propertyNames", e.newMap().With("not", e.newMap().With("const", e.text(telling))))
	}
	choose := func(a, b string) string {
		if a == b || b == "" {
			return a
		}
		return fmt.Sprintf("(%s ? %s : (%s))", isStandard, a, b)
	}
	standard.target, standard.values, standard.scope = choose(standard.target, other.target), choose(standard.values, other.values), other.scope
	standard.further = at
	standard.schema = e.newMap().With("type", e.text("object")).With("anyOf", e.at.New(yamlfile.List, standard.schema, other.schema))
	return standard
}

func (e *entity) action(in input) *yamlfile.Node {
	if e.err != nil {
		return e.newMap()
	}
	w := e.write(in.verb, e.withDefaults(in.verb, in.values))
	if in.verb == Create && e.file.Create.AcceptRisk == "" || in.verb == Delete {
		w.readBack = false
	}
	a := e.newMap().
		With("description", in.description).
		With("object", e.text(e.name)).
		With("target", e.text(in.target)).
		With("deletes", e.flag(in.verb == Delete)).
		With("scope", in.scope).
		With("input_schema", in.schema).
		With("hold", e.control(in, "hold")).
		With("approval", e.approval(in)).
		With("writes", e.writes(in))
	if a = over(a, w.operation(w.actionLookup)); in.verb == Create && w.readBack {
		a = a.With("accept_risk", e.filled(nil, "create", "accept_risk"))
	}
	if undo := e.undo(in.verb); undo != nil {
		a = a.With("compensations", e.at.New(yamlfile.Map, undo))
	}
	return a
}

func (e *entity) withDefaults(verb Verb, values string) string {
	if defaults := e.filled(nil, string(verb), "defaults"); !defaults.IsNull() {
		return fmt.Sprintf("merge(%s, %s)", literal(defaults), values)
	}
	return values
}
