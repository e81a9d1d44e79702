package mask_test

import (
	"testing"

	"example.com/guard/internal/platform/datakey"
	"example.com/guard/internal/platform/mask"
)

func TestValuesAreFoundInTheClearAndByFingerprint(t *testing.T) {
	values, digest := []string{"DE89 3704/0044", "4821", "ok", "shared-value", "jürgen ölman", "1990-05-17"}, new(datakey.Ring).Digest
	public := map[string]bool{"shared-value": true}
	known, printed := &mask.Mask{Public: public}, &mask.Mask{Public: public}
	known.Add(values, 3)
	printed.AddPrints(mask.Fingerprints(values, digest, 3), digest, 3)
	for text, want := range map[string]string{
		"No account 'DE89 3704/0044'.":              "No account '[redacted]'.",
		"de89 3704/0044 or DE893704/0044":           "[redacted] or [redacted]",
		"de893704/0044, DE 8937-04/00 44 - x":       "[redacted], [redacted] - x",
		"JÜRGEN\u00a0Ölman, DE89%203704/00\u202f44": "[redacted], [redacted]",
		"ORD-2199005170 \xff":                       "",
		"/a?iban=DE89+3704%2F0044&b=%224821%22":     "/a?iban=[redacted]&b=%22[redacted]%22",
		"REU4OSAzNzA0LzAwNDQ=":                      "[redacted]=",
		"PIN 4821. PIN:4821,4821":                   "PIN [redacted]. PIN:[redacted],[redacted]",
		"148210 x4821 4821-01-02 0.4821":            "",
		"ok, a shared-value stays [redacted]":       "",
	} {
		if want == "" {
			want = text
		}
		for name, m := range map[string]*mask.Mask{"in the clear": known, "by fingerprint": printed} {
			if got := m.Text(text); got != want {
				t.Errorf("%s, %q became %q", name, text, got)
			}
		}
	}
}

func TestJSONLosesKeysTextsAndNumbers(t *testing.T) {
	m := &mask.Mask{}
	m.Add([]string{"DE89<3704>", "4821", "name"}, 3)
	for raw, want := range map[string]string{
		`{"DE89\u003c3704>": {"id": 1}, "name": [4821, 48210, "a 4821"]}`: `{"[redacted]":"[redacted]","name":["[redacted]",48210,"a [redacted]"]}`,
		`{"b": 1.50, "a": 2}`: `{"b": 1.50, "a": 2}`,
	} {
		if got := string(m.JSON([]byte(raw))); got != want {
			t.Errorf("%s became %s", raw, got)
		}
	}
}
