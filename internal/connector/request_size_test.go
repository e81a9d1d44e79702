package connector_test

import (
	"strings"
	"testing"

	"example.com/guard/internal/platform/jsonvalue"
)

func TestARequestIsRefusedPastItsLimit(t *testing.T) {
	vars := withInput("")
	vars.Input = jsonvalue.Must(map[string]any{
		"v": strings.Repeat("a", 1<<20), "amp": strings.Repeat("&", 1<<20), "nested": map[string]any{strings.Repeat("k", 10_000): make([]int, 10_000)},
	})
	times := func(n int) string { return `"` + strings.Repeat("{{ input.v }}", n) + `"` }
	for request, fits := range map[string]bool{
		`path: /a, body: { v: "{{ xml(input.amp) }}" }`:                                           true,
		`path: /a, form: { v: "{{ input.amp }}" }`:                                                true,
		`path: /a, text: ` + times(15):                                                            true,
		`path: /a, text: ` + times(17):                                                            false,
		`path: /a, body: [` + times(9) + `, ` + times(9) + `]`:                                    false,
		`path: /a, body: ["{{ input.amp }}", "{{ input.amp }}", "{{ input.amp }}"]`:               false,
		`path: /a, form: "{{ input.nested }}"`:                                                    false,
		`path: "/` + times(17)[1:]:                                                                false,
		`path: /a, query: { a: ` + times(9) + `, b: ` + times(9) + ` }`:                           false,
		`path: /a, headers: { A: ` + times(9) + `, B: ` + times(9) + ` }`:                         false,
		`path: "/` + times(6)[1:] + `, headers: { A: ` + times(6) + ` }, text: ` + times(6) + ` `: false,
	} {
		_, err := write(t, "request: { method: post, "+request+" }").Render(vars)
		if refused := err != nil && strings.Contains(err.Error(), "more than 16 MiB"); refused == fits || fits && err != nil {
			t.Errorf("%s: got %v", request, err)
		}
	}
}
