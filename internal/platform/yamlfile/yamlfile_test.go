package yamlfile_test

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"example.com/guard/internal/platform/yamlfile"
)

type settings struct {
	Listen string        `yaml:"listen" env:"optional"`
	Secret string        `yaml:"secret"`
	Lease  time.Duration `yaml:"lease"`
	Count  int           `yaml:"count"`
	On     bool          `yaml:"on"`
	Names  []string      `yaml:"names"`
	Auth   *struct {
		Issuer string `yaml:"issuer"`
	} `yaml:"auth"`
	Raw json.RawMessage `yaml:"raw"`
}

const awkward = "hunter2: x\n- ${OTHER} # \"'"

func env(name string) (string, bool) {
	value, ok := map[string]string{"SECRET": awkward, "EMPTY": "", "N": "12"}[name]
	return value, ok
}

func parse(text string) (settings, error) {
	s := settings{Listen: ":8080"}
	_, err := yamlfile.Parse("f.yaml", []byte(text), env, &s)
	return s, err
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "# note\n\nlisten: ${UNSET}\nsecret: ${SECRET} # why\nlease: 1d12h\ncount: ${N}\non: true\nnames:\n  - 007\n  - |\n    é\n    b\n"
	want := settings{Listen: ":8080", Secret: awkward, Lease: 36 * time.Hour, Count: 12, On: true, Names: []string{"007", "é\nb\n"}}
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{clean, crlf, "\ufeff" + crlf, little, big, "---\n" + clean} {
		if got, err := parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}

func TestValuesAsJSON(t *testing.T) {
	for source, want := range map[string]string{
		`[10.10, 123456789012345678901234567890, 1e3, 007, "1", no, True, ~, 2030-01-31]`: `[10.10,123456789012345678901234567890,1e3,"007","1","no",true,null,"2030-01-31"]`,
		`["${EMPTY:-d}", "${UNSET:-}", "$${N}", "${N}${N}", "${{ x }}", "$5"]`:            `["d","","${N}","1212","${{ x }}","$5"]`,
		`[&a {x: 1, y: 2}, {<<: *a, y: 3}, *a, !!str 5]`:                                  `[{"x":1,"y":2},{"y":3,"x":1},{"x":1,"y":2},"5"]`,
		`{200: a, "b c": 'it''s'}`:                                                        `{"200":"a","b c":"it's"}`,
	} {
		if got, err := parse("raw: " + source); err != nil || string(got.Raw) != want {
			t.Errorf("%s gave %s, %v", source, got.Raw, err)
		}
	}
}

func TestErrorsGiveLineAndRemedyButNoValue(t *testing.T) {
	bomb := "raw:\n  a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for _, step := range []string{"01", "12", "23", "34", "45", "56", "67", "78"} {
		bomb += "  a" + step[1:] + ": &a" + step[1:] + " [" + strings.Repeat("*a"+step[:1]+", ", 8) + "x]\n"
	}
	for text, want := range map[string][2]string{
		"on: true\nauth:\n  isuer: x":    {"f.yaml:3: auth.isuer", `did you mean "issuer"?`},
		"zzzzzzzz: 1":                    {"f.yaml:1:", "use one of auth, count"},
		"\nsecret: ${UNSET}":             {"f.yaml:2:", "UNSET is not set"},
		"raw:\n  a:\n    - ${UNSET}":     {"f.yaml:3:", "UNSET is not set"},
		"secret: hunter2${oops":          {"f.yaml:1:", "$${"},
		"count: ${SECRET}":               {"f.yaml:1:", "whole number"},
		"lease: ${SECRET}":               {"f.yaml:1:", "200ms"},
		"lease: 5":                       {"f.yaml:1:", "unit"},
		"lease: -5s":                     {"f.yaml:1:", "unit"},
		"lease: 999999d":                 {"f.yaml:1:", "unit"},
		"on: yes":                        {"f.yaml:1:", "true or false"},
		"names: hunter2":                 {"f.yaml:1:", "expected a list"},
		"on: true\non: false":            {"f.yaml:2:", "keep one"},
		"secret: \"hunter2\non: true":    {"f.yaml:1:", "quotes"},
		"secret: {{ input.x }}":          {"f.yaml:1:", "put quotes"},
		"auth: { issuer: ${SECRET} }":    {"f.yaml:1:", "put quotes"},
		"secret: *hunter2":               {"f.yaml:1:", "anchor"},
		"secret: !hunter2 x":             {"f.yaml:1:", "quote"},
		"on: true\n---\non: false":       {"f.yaml:3:", "second YAML document"},
		"# nothing\n":                    {"f.yaml:1:", "empty"},
		"raw: &a [*a]":                   {"f.yaml:1:", "aliases"},
		"secret:\u00a0hunter2\non: true": {"f.yaml:1:", "no-break space"},
		"auth:\n\tissuer: hunter2":       {"f.yaml:2:", "tabs"},
		"secret: |hunter2\n  x":          {"f.yaml:1:", "not valid YAML"},
		"secret: \"hunter2\\q\"\non: no": {"f.yaml:1:", "not valid YAML"},
		bomb:                             {"f.yaml:", "aliases"},
	} {
		_, err := parse(text)
		if err == nil || !strings.HasPrefix(err.Error(), want[0]) || !strings.Contains(err.Error(), want[1]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestMissingFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "none.yaml")
	_, err := yamlfile.Load(path, nil, &settings{})
	if fault, ok := errors.AsType[*yamlfile.Error](err); !ok || fault.File != path {
		t.Fatalf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"raw: [1, {a: &x b}, *x]", "secret: ${N:-1}$${", "raw:\n  ? a\n  : !!str\n", "raw: {a, b: }"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := parse(text)
		if _, placed := errors.AsType[*yamlfile.Error](err); err != nil && !placed {
			t.Fatalf("an error with no place: %v", err)
		}
		if s.Raw != nil && !json.Valid(s.Raw) {
			t.Fatalf("%q is not JSON", s.Raw)
		}
	})
}
