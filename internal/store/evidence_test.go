package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

func largeRecord() wire.Fields {
	fields := wire.Fields{}
	for i := range 40 {
		fields[fmt.Sprint("field", i)] = jsonvalue.Must(fmt.Sprintf("the value of field %d.", i))
	}
	return fields
}

func packed(e *task.Evidence) []byte {
	return new(documents).add(taskFormat, (*evidenceDocument)(packEvidence(e)))
}

func TestEvidenceStoresALargeRecordOnce(t *testing.T) {
	after := largeRecord()
	before := record.Join(after, wire.Fields{"field0": json.RawMessage(`"earlier"`)})
	for name, c := range map[string]struct {
		body   string
		scoped bool
	}{
		"a bare record":       {string(jsonvalue.Must(after)), true},
		"with no scope":       {string(jsonvalue.Must(after)), false},
		"inside an envelope":  {`{"ok": true, "result": {"data": ` + string(jsonvalue.Must(after)) + `}}`, true},
		"read back after 204": {"", true},
	} {
		e := &task.Evidence{Receipt: &wire.Receipt{Body: json.RawMessage(c.body)}}
		own := func(key string) bool { return !c.scoped || key == "field0" }
		e.Written, e.OutOfScope = record.Split(after, own)
		e.Before, e.OutOfScopeBefore = record.Split(before, own)

		if document := packed(e); bytes.Count(document, after["field7"]) != 1 {
			t.Errorf("%s: a value is not there once: %s", name, document)
		}
	}
}

func TestPackedEvidenceReadsAsIfItWereStoredWhole(t *testing.T) {
	odd := []string{`null`, `""`, `1.10`, `"a\u003cb"`, `"a<b"`, `{"b":1,"a":2}`, `{"a":2,"b":1}`, `[ 1, 2 ]`, `"\u0000"`, `{"field1":"` + strings.Repeat("x", 3000) + `"}`}
	used := map[string]int{}
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		vary := func(fields wire.Fields) wire.Fields {
			fields = maps.Clone(fields)
			for range r.IntN(1 + r.IntN(60)) {
				key := []string{fmt.Sprint("field", r.IntN(45)), "", "é\"", "cut \xf0"}[max(r.IntN(30)-26, 0)]
				if fields[key] = json.RawMessage(odd[r.IntN(len(odd))]); r.IntN(3) == 0 {
					delete(fields, key)
				}
			}
			return fields
		}
		answered, share := vary(largeRecord()), r.IntN(50)
		own := func(key string) bool { return len(key) > 6 && int(key[6]-'0')*5 < share || share > 45 }
		e := &task.Evidence{}
		e.Written, e.OutOfScope = record.Split(vary(answered), own)
		e.Before, e.OutOfScopeBefore = record.Split(vary(answered), own)
		plain := bytes.ReplaceAll(jsonvalue.Must(answered), []byte(`\u003c`), []byte([]string{`\u003c`, "<"}[seed%2]))
		var indented bytes.Buffer
		must(t, json.Indent(&indented, plain, "", "  "))
		if bodies := []string{string(plain), indented.String(), `{"d":` + string(plain) + `}`, `{"field2":0,` + string(plain[1:]), `"text"`, `[]`}; seed%7 < 6 {
			e.Receipt = &wire.Receipt{Body: json.RawMessage(bodies[seed%7])}
		}
		whole := new(documents).add(taskFormat, evidenceDocument{Evidence: *e})
		want, err := decodeEvidence(whole)
		must(t, err)

		got, err := decodeEvidence(packed(e))

		if must(t, err); !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d:\npacked %s\nwhole  %s", seed, packed(e), whole)
		}
		if again, _ := decodeEvidence(new(documents).add(taskFormat, evidenceDocument{Evidence: *e})); !reflect.DeepEqual(again, want) {
			t.Fatalf("seed %d: packing has changed the evidence in memory", seed)
		}
		for name := range packEvidence(e).Like {
			used[name]++
		}
	}
	if len(used) != len(new(storedEvidence).likenesses(nil)) {
		t.Errorf("not every set of fields was ever packed: %v", used)
	}
}

func TestEvidenceThatHasLostItsRecordDoesNotReadAsEmpty(t *testing.T) {
	if _, err := decodeEvidence([]byte(`[9,{"source":"observed","like":{"written":[]}}]`)); !errors.Is(err, errNoRecord) {
		t.Errorf("got %v", err)
	}
}
