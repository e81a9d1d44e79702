package store

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/mailru/easyjson"

	"example.com/guard/internal/access"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
)

// fill gives every field, at any depth, a value, no value or an empty one.
func fill(r *rand.Rand, v reflect.Value) {
	pick := func(values ...string) string { return values[r.IntN(len(values))] }
	if !v.CanSet() || r.IntN(5) == 0 {
		return
	}
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(r.Int64N(4e9), r.Int64N(1e9))))
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes([]byte(pick(`null`, `12345678901234567890.10`, "{\n \"a\": [\"<\\u0000>\"]\n}")))
	case v.Type() == reflect.TypeFor[json.Number]():
		v.SetString(pick("0", "12345678901234567890.10", "1e3"))
	case kind == reflect.String:
		v.SetString(pick("plain", "\"\\\x00\n<&>\u2028😀", "cut \xf0\x9f"))
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(r.Int64())
	case v.CanUint():
		v.SetUint(r.Uint64N(256))
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(r, v.Elem())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(r, v.Field(i))
		}
	case kind == reflect.Slice:
		n := r.IntN(4)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fill(r, v.Index(i))
		}
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range r.IntN(4) {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			fill(r, key)
			fill(r, value)
			v.SetMapIndex(key, value)
		}
	default:
		panic("no values for " + v.Type().String())
	}
}

func TestDocumentsAreWrittenAndReadAsByTheStandardLibrary(t *testing.T) {
	type records struct {
		Header   task.Header
		Write    task.Write
		Evidence storedEvidence
		Handoff  task.Handoff
		Events   []task.Event
		Policy   access.Policy
		Batch    task.Batch
	}
	for seed := range uint64(500) {
		var all, read, readByStandard records
		fill(rand.New(rand.NewPCG(seed, 0)), reflect.ValueOf(&all).Elem())
		standard := jsonvalue.Must(all)
		for name, document := range map[string]easyjson.Marshaler{
			"Header": headerDocument(all.Header), "Write": writeDocument(all.Write), "Evidence": evidenceDocument(all.Evidence), "Events": eventsDocument(all.Events),
		} {
			if got, want := new(documents).add(1, document), jsonvalue.Members(standard)[name]; !jsonvalue.Equal(got, want) {
				t.Fatalf("seed %d:\nwrote %s\nwant  %s", seed, got, want)
			}
		}
		must(t, unmarshal(standard, &read))
		must(t, json.Unmarshal(standard, &readByStandard))
		if !reflect.DeepEqual(read, readByStandard) {
			t.Fatalf("seed %d:\nread %+v\nwant %+v", seed, read, readByStandard)
		}
	}
}
