package connector_test

import (
	"slices"
	"strings"
	"testing"
)

// recordsExample returns the connector that opens docs/records.md, with each old text replaced by the new one after it.
func recordsExample(t *testing.T, edits ...string) string {
	t.Helper()
	_, text, _ := strings.Cut(read(t, "../../docs/records.md"), "```yaml\n")
	text, _, _ = strings.Cut(text, "```")
	for pair := range slices.Chunk(edits, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("the example has no %q", pair[0])
		}
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

func TestAnAnswerWithoutAVersionIsUndoneAutomaticallyOnlyWithAReadBack(t *testing.T) {
	if ok, why := actions(t, recordsExample(t))[0].Compensations[0].Automatic(); !ok {
		t.Error(why)
	}
	if ok, why := actions(t, recordsExample(t, "    read_back: true\n", ""))[0].Compensations[0].Automatic(); ok || !strings.Contains(why, "read_back") {
		t.Errorf("without it: %t, %s", ok, why)
	}
}

func TestLoadErrorsOfTheRecordKeys(t *testing.T) {
	const tolerate, target = "{ fields: [score], why: The scoring job rewrites it every night. }", "    target: input.id\n"
	for want, edits := range map[string][]string{
		"say why these changes are harmless":    {tolerate, "{ fields: [score] }"},
		"or the word others":                    {tolerate, "{ fields: score, why: x }"},
		"can never be tolerated":                {target, target + "    scope: [score]\n"},
		"a guarantee of version, content":       {"guarantee: version", "guarantee: server_rule"},
		"the read must show a version":          {"    version: response.headers.etag\n", ""},
		"only if the update is conditional":     {`      headers: { If-Match: "{{ version }}" }` + "\n", ""},
		"a deleted record cannot be read back":  {target, target + "    deletes: true\n"},
		"does not say which record":             {"/orders/{{ object }}/lines", "/lines"},
		"there is nothing to check again":       {"restores: true", "recheck: 1h"},
		"the longest time that a job may take":  {target, target + "    job_deadline: 0s\n"},
		"restore.iban is listed under `redact`": {"owner: sales-ops", "owner: sales-ops\nredact: [iban]", `"{{ restore }}"`, `{ iban: "{{ restore.iban }}" }`},
	} {
		if _, err := load(t, recordsExample(t, edits...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v; want %q", edits, err, want)
		}
	}
}

func TestACreateCannotTolerateOthersOrReadBackWithoutAcceptingTheRisk(t *testing.T) {
	for want, edits := range map[string][]string{
		"would destroy edits to other fields": {"guarantee: version", "guarantee: version\n        tolerate: { fields: others, why: x }"},
		"say in `accept_risk`":                {"    scope:", "    read_back: true\n    scope:"},
	} {
		if _, err := load(t, inventory(t, edits...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v; want %q", edits, err, want)
		}
	}
}
