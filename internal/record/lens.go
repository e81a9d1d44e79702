package record

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/wire"
)

// Lens is the form in which one action stores its record: which fields are in the clear, and how the rest are hashed.
// Records compare only in one form, so what another action has stored must first be adopted.
type Lens struct {
	// Keep is nil if all is in the clear.
	Keep  *wire.Keep
	Input json.RawMessage
	// Object is the record that hashes are bound to. If it is empty, that is the one which an answer names, or else Fallback.
	Object, Fallback wire.ObjectID
	// Digest is a keyed hash that is bound to the tenant and the system.
	Digest func(text string) string
}

// For returns the lens for an answer that names the object.
func (l Lens) For(object wire.ObjectID) Lens {
	l.Object = cmp.Or(l.Object, object, l.Fallback)
	return l
}

// Observation reduces an answer or a read.
func (l Lens) Observation(o wire.Observation) wire.Observation {
	if l.Keep == nil {
		return o
	}
	whole := o
	l = l.For(o.Object)
	o.Whole, o.Fields, o.Parts = &whole, l.Fields(o.Fields), l.eachItem(o.Parts, func(_ string, item Lens, fields wire.Fields) wire.Fields { return item.Fields(fields) })
	o.Receipt = l.receipt(o)
	return o
}

// Fields reduces a record as a system or a caller gave it. A value that only looks like a hash is hashed too.
func (l Lens) Fields(fields wire.Fields) wire.Fields { return l.reduce(fields, l.hash) }

func (l Lens) reduce(fields wire.Fields, hash func(path []string, leaf json.RawMessage) json.RawMessage) wire.Fields {
	if l.Keep == nil || fields == nil {
		return fields
	}
	writes := l.writes()
	return mapped(fields, func(key string, raw json.RawMessage) json.RawMessage {
		if writes(key) || strings.EqualFold(key, "id") || text(raw) == string(l.Object) {
			return raw
		}
		return mapLeaves(raw, []string{key}, func(path []string, leaf json.RawMessage) json.RawMessage {
			if Names(l.Keep.Named).Covers(strings.Join(path, ".")) {
				return leaf
			}
			return hash(path, leaf)
		})
	})
}

// writes tells the top-level fields that an undo may have to send back, which it does whole.
func (l Lens) writes() func(key string) bool {
	mentioned := mentionsOf(l.Input).keys
	return func(key string) bool { return mentioned[key] || Names(l.Keep.Written).Overlaps(key) }
}

func (l Lens) hash(path []string, leaf json.RawMessage) json.RawMessage {
	place := string(jsonvalue.Must(append([]string{string(l.Object)}, path...)))
	return hashOf(leaf, func(value string) string { return l.Digest(place + value) })
}

func (l Lens) hashOnce(path []string, leaf json.RawMessage) json.RawMessage {
	if isHash(leaf) {
		return leaf
	}
	return l.hash(path, leaf)
}

// Adopt returns what another action has stored of the record in this one's form. A hash that belongs in the clear here
// becomes the value that it stands for, if one of the own records has that. Otherwise it stays, and equals none of theirs.
func (l Lens) Adopt(foreign wire.Fields, own ...wire.Fields) wire.Fields {
	if Holds(foreign, HashMark) {
		foreign = mapped(foreign, func(key string, raw json.RawMessage) json.RawMessage {
			hashed := func(raw json.RawMessage) json.RawMessage { return mapLeaves(raw, []string{key}, l.hashOnce) }
			for _, fields := range own {
				if holdsHash(raw) && fields[key] != nil && same(hashed(raw), hashed(fields[key])) {
					return fields[key]
				}
			}
			return raw
		})
	}
	return l.reduce(foreign, l.hashOnce)
}

// AdoptParts is Adopt for a record's parts.
func (l Lens) AdoptParts(foreign, own wire.Fields) wire.Fields {
	return l.eachItem(foreign, func(part string, item Lens, fields wire.Fields) wire.Fields {
		return item.Adopt(fields, itemsWithID(own[part], idOf(jsonvalue.Must(fields)))...)
	})
}

// AdoptUndone is Adopt for a write to an item of the part. own are the record's parts at different times.
func (l Lens) AdoptUndone(u Undone, part string, own ...wire.Fields) Undone {
	var items []wire.Fields
	for _, parts := range own {
		items = append(items, itemsWithID(parts[part], u.Object)...)
	}
	item := l.item(part, u.Object)
	u.Before, u.Shown, u.Result = item.Adopt(u.Before, items...), item.Adopt(u.Shown, items...), item.Adopt(u.Result, items...)
	return u
}

// AdoptPast is Adopt for the values that writes have superseded. It may be given nil.
func (l Lens) AdoptPast(p *Past) *Past {
	if p == nil || p.Values == nil || l.Keep == nil {
		return p
	}
	adopted := *p
	adopted.Values = map[string][]json.RawMessage{}
	for key, values := range p.Values {
		for _, value := range values {
			adopted.Values[key] = append(adopted.Values[key], l.Adopt(wire.Fields{key: value})[key])
		}
	}
	return &adopted
}

// item returns the lens for an item of a part. One that has an id is hashed as a record of its own, since another action
// may write it as one.
func (l Lens) item(part string, id wire.ObjectID) Lens {
	item := Lens{Object: cmp.Or(id, l.Object+"\n"+wire.ObjectID(part)), Digest: l.Digest}
	if l.Keep == nil || Names(l.Keep.Named).Covers(part) || l.writes()(part) {
		return item
	}
	item.Keep = &wire.Keep{Written: l.Keep.Listed}
	for _, name := range l.Keep.Named {
		if inner, ok := strings.CutPrefix(name, part+"."); ok {
			item.Keep.Named = append(item.Keep.Named, inner)
		}
	}
	return item
}

// eachItem replaces the items of a record's parts.
func (l Lens) eachItem(parts wire.Fields, replace func(part string, item Lens, fields wire.Fields) wire.Fields) wire.Fields {
	return mapped(parts, func(part string, raw json.RawMessage) json.RawMessage {
		common := l.item(part, "")
		if common.Keep == nil && !holdsHash(raw) {
			return raw
		}
		one := func(raw json.RawMessage) json.RawMessage {
			item := common
			item.Object = cmp.Or(idOf(raw), common.Object)
			if fields := object(raw); fields != nil {
				return jsonvalue.Must(replace(part, item, fields))
			}
			return replace(part, item, wire.Fields{"": raw})[""]
		}
		items := list(raw)
		if items == nil {
			return one(raw)
		}
		for i := range items {
			items[i] = one(items[i])
		}
		return jsonvalue.Must(items)
	})
}

// itemsWithID returns a part's items that have the id, in the form that eachItem gives them.
func itemsWithID(part json.RawMessage, id wire.ObjectID) (found []wire.Fields) {
	items := list(part)
	if items == nil {
		items = []json.RawMessage{part}
	}
	for _, item := range items {
		if fields := object(item); fields == nil && id == "" {
			found = append(found, wire.Fields{"": item})
		} else if idOf(item) == id {
			found = append(found, fields)
		}
	}
	return found
}

// KeysIn returns the keys that a body has at any depth, and those of them that are in an item of a list.
func KeysIn(body json.RawMessage) (all, listed []string) {
	visit := func(value json.RawMessage) {
		all = append(all, keysOf(object(value))...)
		for _, item := range list(value) {
			listed = append(listed, keysOf(object(item))...)
		}
	}
	visit(body)
	walkValues(body, visit)
	slices.Sort(all)
	slices.Sort(listed)
	return slices.Compact(all), slices.Compact(listed)
}
