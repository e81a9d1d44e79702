package record

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/guard/internal/platform/datakey"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/wire"
)

func lens(input string, named ...string) Lens {
	return Lens{Keep: &wire.Keep{Named: named}, Input: raw(input), Object: "R", Digest: (*datakey.Ring)(nil).Digest}
}

// confusable are values that some comparison takes for one another, or nearly.
var confusable = []string{
	`null`, `""`, `0`, `"0"`, `-0`, `1`, `1.0`, `"1"`, `"1.0"`, `"01"`, `1e0`, `10e-1`, `true`, `"true"`, `false`, `"false"`, `"null"`,
	`9007199254740993`, `9007199254740992`, `1e999999`, `"1x"`, `"private"`, `"Private"`, `"priv\u0061te"`, `"<private>"`, `"[redacted]"`, `"a [redacted] b"`, `"[not kept]"`,
}

func confusableValue(random *rand.Rand, depth int) json.RawMessage {
	switch kind := random.IntN(6); {
	case depth > 0 && kind == 0:
		return jsonvalue.Must(confusableRecord(random, depth-1))
	case depth > 0 && kind == 1:
		items := make([]json.RawMessage, random.IntN(3))
		for i := range items {
			items[i] = confusableValue(random, depth-1)
		}
		return jsonvalue.Must(items)
	}
	return raw(confusable[random.IntN(len(confusable))])
}

func confusableRecord(random *rand.Rand, depth int) wire.Fields {
	r := wire.Fields{}
	for _, key := range []string{"a", "b", "c"} {
		if random.IntN(4) > 0 {
			r[key] = confusableValue(random, depth)
		}
	}
	return r
}

// editedValue returns a value that shares most of another's leaves.
func editedValue(random *rand.Rand, value json.RawMessage) json.RawMessage {
	switch members, items := object(value), list(value); {
	case random.IntN(5) == 0:
		return confusableValue(random, 1)
	case members != nil:
		return jsonvalue.Must(edited(random, members))
	case items != nil:
		for i := range items {
			items[i] = editedValue(random, items[i])
		}
		return jsonvalue.Must(items)
	}
	return value
}

func edited(random *rand.Rand, r wire.Fields) wire.Fields {
	out := wire.Fields{}
	for _, key := range slices.Sorted(maps.Keys(r)) {
		out[key] = editedValue(random, r[key])
	}
	return out
}

func anyLens(random *rand.Rand) Lens {
	names := slices.DeleteFunc([]string{"a", "b.a", "c.b.a", "c"}, func(string) bool { return random.IntN(4) > 0 })
	return lens([]string{`{}`, `{"a":1}`, `{"fields":{"b":1}}`}[random.IntN(3)], names...)
}

func seeded(check func(*rand.Rand)) {
	for seed := range uint64(1000) {
		check(rand.New(rand.NewPCG(seed, 0)))
	}
}

func TestHashedRecordsDifferWhereClearOnesDo(t *testing.T) {
	seeded(func(random *rand.Rand) {
		l, was := anyLens(random), confusableRecord(random, 2)
		is := edited(random, was)
		got, want := Diff(l.Fields(was), l.Fields(is)).Fields(), Diff(was, is).Fields()
		if strings.Join(got, " ") != strings.Join(want, " ") {
			t.Fatalf("%s and %s differ in %v, and hashed in %v", jsonvalue.Must(was), jsonvalue.Must(is), want, got)
		}
		if Holds(l.Fields(was), wire.Redacted) != Holds(was, wire.Redacted) {
			t.Fatalf("hashing %s hid that a value is redacted", jsonvalue.Must(was))
		}
	})
}

func TestEveryPairOfValuesComparesAlikeHashed(t *testing.T) {
	l := lens(`{}`)
	for _, a := range confusable {
		for _, b := range confusable {
			for _, shape := range []string{`{"x":V}`, `{"x":[V]}`} {
				was, is := fields(strings.Replace(shape, "V", a, 1)), fields(strings.Replace(shape, "V", b, 1))
				if got, want := len(Diff(l.Fields(was), l.Fields(is))), len(Diff(was, is)); got != want {
					t.Errorf("%s and %s in %s: %d changes hashed, %d in the clear", a, b, shape, got, want)
				}
			}
		}
	}
}

// A part's items are compared as text, so hashes may equate two spellings of one number. They must hide nothing else.
func TestHashedPartsDifferWhereClearOnesDo(t *testing.T) {
	seeded(func(random *rand.Rand) {
		l, first, second := anyLens(random), confusableRecord(random, 1), confusableRecord(random, 1)
		if random.IntN(2) == 0 {
			first["id"], second["id"] = raw(`1`), raw(`2`)
		}
		changed := edited(random, first)
		part := func(items ...wire.Fields) wire.Fields {
			return l.Observation(wire.Observation{Parts: wire.Fields{"lines": jsonvalue.Must(items)}}).Parts
		}
		if got := ChangedParts(part(first, second), part(second, first), nil, nil); got != nil {
			t.Fatalf("the same items in another order count as changed")
		}
		was, is := jsonvalue.Must([]wire.Fields{first, second}), jsonvalue.Must([]wire.Fields{changed, second})
		want := ChangedParts(wire.Fields{"lines": was}, wire.Fields{"lines": is}, nil, nil)
		got := ChangedParts(part(first, second), part(changed, second), nil, nil)
		if len(got) != len(want) && (got != nil || !jsonvalue.Equal(withoutKeys(was, nil), withoutKeys(is, nil))) {
			t.Fatalf("%s and %s: changed %v, and hashed %v", was, is, want, got)
		}
	})
}

func TestAnAdoptedRecordComparesAsTheActionsOwn(t *testing.T) {
	seeded(func(random *rand.Rand) {
		own, other, was := anyLens(random), anyLens(random), confusableRecord(random, 2)
		if random.IntN(4) == 0 {
			own.Keep = nil
		}
		is, stored := edited(random, was), own.Fields(was)
		if changes := Diff(stored, own.Adopt(other.Fields(was), stored)); len(changes) > 0 {
			t.Fatalf("an unchanged record differs in %v", changes.Fields())
		}
		found := Diff(stored, own.Adopt(other.Fields(is), stored)).Fields()
		for _, field := range Diff(was, is).Fields() {
			if !found.Overlaps(field) {
				t.Fatalf("the change of %s goes unseen", field)
			}
		}
	})
}

func TestOnlyWhatIsNamedOrWrittenStaysInTheClear(t *testing.T) {
	const contact = `{"id":"R","tier":"gold","name":"Private","vip":true,"note":"","fax":null,` +
		`"address":{"country":"NO","street":"Private"},"owner":{"country":"Private"},"phones":[{"kind":"home","number":4711}]}`
	l := lens(`{"id":"R","tier":"gold"}`, "address.country", "country", "phones.kind", "error.code")
	want := strings.NewReplacer(`"Private"`, `"[not kept]"`, `true`, `"[not kept]"`, `4711`, `"[not kept]"`).Replace(contact)
	o := l.Observation(wire.Observation{Version: wire.Version{Text: "7"}, Fields: fields(contact), Receipt: &wire.Receipt{
		Headers: map[string]string{"etag": `"7"`, "x-revision": "7", "x-owner": "Private"},
		Body:    raw(`{"data":` + contact + `,"error":{"code":12,"message":"Private is odd"}}`),
	}})

	if got := jsonvalue.Must(ReadableFields(o.Fields)); !jsonvalue.Equal(got, raw(want)) {
		t.Errorf("fields: %s", got)
	}
	if !jsonvalue.Equal(o.Receipt.Body, raw(`{"data":`+want+`,"error":{"code":12,"message":"[not kept]"}}`)) {
		t.Errorf("receipt: %s", o.Receipt.Body)
	}
	if got := jsonvalue.Must(o.Receipt.Headers); string(got) != `{"etag":"\"7\"","x-revision":"7"}` {
		t.Errorf("headers: %s", got)
	}
	if text := l.Observation(wire.Observation{Receipt: &wire.Receipt{Text: true, Body: raw(`"Private"`)}}); string(text.Receipt.Body) != `"[not kept]"` {
		t.Errorf("a text: %s", text.Receipt.Body)
	}
}

func TestAHashIsBoundToItsRecordAndField(t *testing.T) {
	l, other := lens(`{}`), lens(`{}`)
	other.Object = "S"
	r := fields(`{"a":"same","b":"same"}`)
	hashed := l.Fields(r)
	if same(hashed["a"], hashed["b"]) || same(hashed["a"], other.Fields(r)["a"]) {
		t.Errorf("equal values can be matched up: %s", jsonvalue.Must(hashed))
	}
	if same(hashed["a"], l.Fields(hashed)["a"]) {
		t.Error("a record that holds a value's hash passes for one that holds the value")
	}
}

// A system that drops what a PUT lacks still answers with its defaults, which prove no merge.
func TestHashedDefaultsDoNotShowThatAPutMerges(t *testing.T) {
	l := lens(`{"a":2}`)
	before, after := fields(`{"a":1,"vip":false,"debt":0,"city":"Oslo"}`), fields(`{"a":2,"vip":false,"debt":0}`)
	if Merged(fields(`{"a":2}`), l.Fields(before), l.Fields(after), nil) {
		t.Error("it counts as merged")
	}
}
