package main

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"testing"
)

func TestOrdersAreLargeVariedAndRepeatable(t *testing.T) {
	show := func(id string) (text []byte, record map[string]any) {
		text = reservation{id, "reserved", 1}.appendTo(nil, true)
		if err := json.Unmarshal(text, &record); err != nil {
			t.Fatal(err)
		}
		return text, record
	}
	text, first := show("1_a")
	if again, _ := show("1_a"); !bytes.Equal(text, again) {
		t.Error("a record changes between two reads")
	}
	if len(first) != 200 || len(text) < 9_000 || len(text) > 11_500 {
		t.Errorf("a record has %d fields in %d bytes", len(first), len(text))
	}
	_, second := show("2_a")
	shared := 0
	for name, value := range first {
		if second[name] == value {
			shared++
		}
	}
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.BestCompression)
	_, _ = w.Write(text)
	_ = w.Close()
	t.Logf("%d bytes deflate to %d, and two records share %d values", len(text), packed.Len(), shared)
	if shared > 25 || packed.Len() < len(text)/3 {
		t.Error("the records are too much alike, or too easy to compress")
	}
}
