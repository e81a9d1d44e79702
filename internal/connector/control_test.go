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
		"approval: { by: finance, expires: 0s }":           "in no time",
		"approval: {}":                                     "`by` is missing",
		"approval: true":                                   "approval",
	} {
		if _, err := load(t, inventory(t, "\n  reserve:\n", "\n  reserve:\n    "+control+"\n")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", control, err, want)
		}
	}
}

func TestAReleasedFileMayNameALoopVariableSubject(t *testing.T) {
	system := actions(t, inventory(t, `qty: "{{ input.qty }}"`, `qty: "{{ [input].map(claims, claims.qty).map(subject, subject)[0] }}"`))[0].System
	if err := system.CheckClaims(nil); err != nil {
		t.Error(err)
	}
}

func TestAClaimThatNoTokenCanBringIsRefused(t *testing.T) {
	for _, edit := range [][]string{
		{"\n  reserve:\n", "\n  reserve:\n    approval: { by: finance, when: \"claims.?role.orValue('') == 'junior'\" }\n"},
		{`"{{ forward.id }}"`, `"{{ forward.claims.role }}"`},
	} {
		system := actions(t, inventory(t, edit...))[0].System
		if err := system.CheckClaims([]string{"roles"}); err == nil || !strings.Contains(err.Error(), `claim "role"`) {
			t.Errorf("%s: got %v", edit[1], err)
		}
		if err := system.CheckClaims([]string{"role"}); err != nil {
			t.Error(err)
		}
	}
}
