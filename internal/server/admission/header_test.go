package admission

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/platform/config"
)

func TestKey(t *testing.T) {
	for header, want := range map[string]string{`a`: `a`, `"a"`: `a`, `  "a b"  `: `a b`, `"a\"b\\"`: `a"b\`, `"`: `"`, `""`: ``, `a"`: `a"`} {
		if got := Key(header); got != want {
			t.Errorf("Key(%s) = %s, want %s", header, got, want)
		}
	}
}

func TestWait(t *testing.T) {
	const s = time.Second
	for prefer, want := range map[string]time.Duration{
		"": 10 * s, "wait=3": 3 * s, "Wait = \"0\"": 0, "respond-async": 0, "respond-async, wait=2": 2 * s,
		"wait=999999": MaxWait, "wait=-1": 10 * s, "wait=soon": 10 * s, "return=minimal; x, wait=1; y": s,
	} {
		if got := Wait(prefer, 10*s); got != want {
			t.Errorf("Wait(%q) = %s, want %s", prefer, got, want)
		}
	}
}

func FuzzHeaders(f *testing.F) {
	f.Add(`a"b\`, "respond-async, wait=5")
	f.Fuzz(func(t *testing.T, id, prefer string) {
		if quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(id) + `"`; Key(quoted) != id {
			t.Errorf("Key(%s) = %s", quoted, Key(quoted))
		}
		if wait := Wait(prefer, time.Second); wait < 0 || wait > MaxWait {
			t.Errorf("Wait(%q) = %s", prefer, wait)
		}
	})
}

func FuzzCheckDepth(f *testing.F) {
	f.Add(`{"a":[["[[[\"{{"]]}`)
	f.Add(`[[[[1]]]]`)
	g := &Controller{limits: config.Limits{JSONDepth: 3}}
	f.Fuzz(func(t *testing.T, text string) {
		if !json.Valid([]byte(text)) {
			return
		}
		dec, depth, deepest := json.NewDecoder(strings.NewReader(text)), 0, 0
		dec.UseNumber()
		for token, err := dec.Token(); err == nil; token, err = dec.Token() {
			if d, ok := token.(json.Delim); ok && (d == '{' || d == '[') {
				depth++
			} else if ok {
				depth--
			}
			deepest = max(deepest, depth)
		}
		if refused := g.CheckDepth([]byte(text)) != nil; refused != (deepest > 3) {
			t.Errorf("depth %d, refused %t: %s", deepest, refused, text)
		}
	})
}
