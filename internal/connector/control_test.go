package connector_test

import (
	"strings"
	"testing"
)

func TestAMistakenControlIsALoadError(t *testing.T) {
	for control, want := range map[string]string{
		"hold: true":                                       "hold",
		"hold: until_completed":                            "the one value is until_complete",
		"approval: { when: input.qty > 100 }":              "`by` is missing",
		"approval: { by: finance, when: input.qtty > 1 }":  "qtty",
		"approval: { by: finance, when: current.qty > 1 }": "current",
		"approval: { by: finance, expires: 4 }":            "a length of time",
		"approval: {}":                                     "`by` is missing",
		"approval: true":                                   "approval",
	} {
		if _, err := load(t, inventory(t, "\n  reserve:\n", "\n  reserve:\n    "+control+"\n")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", control, err, want)
		}
	}
}

func TestAReleasedFileMayNameALoopVariableSubject(t *testing.T) {
	if _, err := load(t, inventory(t, `qty: "{{ input.qty }}"`, `qty: "{{ [input.qty].map(subject, subject)[0] }}"`)); err != nil {
		t.Error(err)
	}
}
