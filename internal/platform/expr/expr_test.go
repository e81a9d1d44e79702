package expr_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
)

var testEnv = expr.NewEnv("input", "steps", "request.id", "request.at")

func values() expr.Values {
	return expr.Values{
		"input": expr.JSON(json.RawMessage(`{"qty":2,"price":10.10,"cents":19.99,"big":123456789012345678901234567890,
			"near":123456789012345678901234567891,"two":2.0,"wild":1e999999999,"name":"O'Brien; a\nb","nil":null,
			"list":[1.50,{"n":9007199254740993}],"map":{"a":1.0,"b":2}}`)),
		"steps":   map[string]json.RawMessage{"first": json.RawMessage(`{"object":"RES-71"}`)},
		"request": expr.Values{"id": "k-1", "at": time.Date(2030, 1, 31, 9, 0, 0, 0, time.UTC)},
	}
}

func document(source string) (*expr.Document, error) {
	var file struct {
		Doc *yamlfile.Node `yaml:"doc"`
	}
	if _, err := yamlfile.Parse("t.yaml", []byte("doc: "+source), nil, &file); err != nil {
		return nil, err
	}
	return testEnv.Document(file.Doc)
}

func TestExpressions(t *testing.T) {
	for source, want := range map[string]string{
		`input.price`:                                   `10.10`,
		`input.big`:                                     `123456789012345678901234567890`,
		`input.wild`:                                    `1e999999999`,
		`input.list`:                                    `[1.50,{"n":9007199254740993}]`,
		`input.list.map(x, x)`:                          `[1.50,{"n":9007199254740993}]`,
		`string(input.price)`:                           `"10.10"`,
		`-input.price`:                                  `-10.10`,
		`input.big == input.near`:                       `false`,
		`input.big < input.near`:                        `true`,
		`2 == input.two && input.two == 2`:              `true`,
		`10.1 == input.price`:                           `true`,
		`0 < input.price`:                               `true`,
		`input.two in [1, 2]`:                           `true`,
		`{'a': 1, 'b': 2} == input.map`:                 `true`,
		`input.cents * 100`:                             `1999`,
		`int(input.price)`:                              `10`,
		`input.price + 0.2`:                             `10.3`,
		`input.price / 4`:                               `2.525`,
		`7 / input.qty`:                                 `3`,
		`fixed(input.price / 3, 2)`:                     `3.37`,
		`number('9007199254740993.10')`:                 `9007199254740993.10`,
		`input.nil == null`:                             `true`,
		`input.?qty == 2`:                               `true`,
		`input.?no == request.id`:                       `false`,
		`input.?no != 'x'`:                              `true`,
		`input.?no.orValue('x')`:                        `"x"`,
		`has(input.name.x)`:                             `false`,
		`steps.first.object`:                            `"RES-71"`,
		`odata(input.name)`:                             `"'O''Brien; a\nb'"`,
		`soql(input.name)`:                              `"'O\\'Brien; a\\nb'"`,
		`ical(input.name)`:                              `"O'Brien\\; a\\nb"`,
		`request.at`:                                    `"2030-01-31T09:00:00Z"`,
		`http_date(request.at)`:                         `"Thu, 31 Jan 2030 09:00:00 GMT"`,
		`ical_date(request.at)`:                         `"20300131T090000Z"`,
		`sha256('abc').substring(0, 8)`:                 `"ba7816bf"`,
		`pick(input, ['price', 'no'])`:                  `{"price":10.10}`,
		`merge(input.map, {'b': 'x'})`:                  `{"a":1.0,"b":"x"}`,
		`from_json(to_json(input.list))[0]`:             `1.50`,
		`regex.extract('a(7)', r'\((\d)\)')`:            `"7"`,
		`base64.encode(bytes(request.id))`:              `"ay0x"`,
		`input.qty > 5 ? [1] : input.list.map(x, 'a')`:  `["a","a"]`,
		`input.map.transformMapEntry(k, v, {k + k: v})`: `{"aa":1.0,"bb":2}`,
		`input.map[['a', 'b'][input.qty - 1]]`:          `2`,
		`regex.replace('é ab', r'\b|é', '-')`:           `"- -ab-"`,
		`regex.extractAll('a.a.', r'\Q.')`:              `[".","."]`,
		`request.at.getFullYear()`:                      `2030`,
		`input.map.transformMap(k, v, v + 1)`:           `{"a":2,"b":3}`,

		`http_date('2030-01-31T10:00:00.000+0100')`: `"Thu, 31 Jan 2030 09:00:00 GMT"`,
	} {
		e, err := testEnv.Expr(source)
		if err != nil {
			t.Errorf("%s: %v", source, err)
			continue
		}
		v, err := e.Eval(values())
		if err != nil {
			t.Errorf("%s: %v", source, err)
			continue
		}
		if got, err := v.JSON(); err != nil || string(got) != want {
			t.Errorf("%s = %s, %v; want %s", source, got, err, want)
		}
	}
}

func TestEvaluationErrors(t *testing.T) {
	const loop = "[0,1,2,3,4,5,6,7,8,9]"
	for source, want := range map[string]string{
		`input.missing`:         "no such key: missing",
		`input.price / 0`:       "division by zero",
		`input.wild > 1`:        "does not apply",
		`int(input.big)`:        "cannot become",
		`timestamp(input.name)`: "failed",
		strings.Repeat(loop+".all(i, ", 8) + "input.qty > 0" + strings.Repeat(")", 8): "cost limit",
	} {
		e, err := testEnv.Expr(source)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := e.Eval(values()); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "Brien") {
			t.Errorf("%s: got %v, want %q and no value", source, err, want)
		}
	}
}

func TestDocuments(t *testing.T) {
	for source, want := range map[string]string{
		`{z: "{{ input.qty }}", a: "n={{ input.price }}", c: 1.10, d: [true, null, "7"]}`: `{"z":2,"a":"n=10.10","c":1.10,"d":[true,null,"7"]}`,
		`{a: "{{ input.?no }}", b: "{{ input.?qty }}", c: ["{{ input.?no }}", 1]}`:        `{"b":2,"c":[1]}`,
		`"{{ {'a': {'b': '}}'}} }}"`:     `{"a":{"b":"}}"}}`,
		`"{{ '{{' }}x{{{ input.qty }}}"`: `"{{x{2}"`,
		`"${{ input.price }}"`:           `"$10.10"`,
		`""`:                             `""`,
	} {
		d, err := document(source)
		if err != nil {
			t.Errorf("%s: %v", source, err)
			continue
		}
		if got, err := d.Render(values()); err != nil || string(got) != want {
			t.Errorf("%s = %s, %v; want %s", source, got, err, want)
		}
	}
}

func TestLoadErrors(t *testing.T) {
	for source, want := range map[string]string{
		`"{{ inptu.qty }}"`:               `did you mean "input"?`,
		`"{{ request.idd }}"`:             `did you mean "id"?`,
		`"{{ request['no'] }}"`:           `request has no field "no"`,
		`"{{ input.qty"`:                  "never closed",
		`"{{ 1 + }}"`:                     "not valid CEL",
		`"{{ [1].map(input, input) }}"`:   "another name",
		`{"{{ input.name }}": 1}`:         "a key cannot be a template",
		`"{{ input.name.matches('(') }}"`: "not valid",
	} {
		if _, err := document(source); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "t.yaml:1: ") {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func TestUses(t *testing.T) {
	d, err := document(`["{{ steps['first'].?object }}", "{{ input }}"]`)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{"steps": true, "steps.first": true, "steps.fir": false, "input.any": true, "request": false} {
		if d.Uses(path) != want {
			t.Errorf("Uses(%q) = %v", path, !want)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{"a{{ input.qty }}b", "{{ '}}' }}", `{{ r'\' }}`, "{{ '''a'b''' }}", "{{{", "{{ {1:2}}}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		d, err := testEnv.Document(&yamlfile.Node{Kind: yamlfile.String, Text: source})
		if err != nil {
			if !strings.Contains(source, "{{") {
				t.Fatalf("plain text was refused: %v", err)
			}
			return
		}
		if out, err := d.Render(values()); err == nil && len(out) > 0 && !json.Valid(out) {
			t.Fatalf("rendered %q, which is not JSON", out)
		}
	})
}
