package connector_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/datakey"
	"example.com/guard/internal/record"
	"example.com/guard/internal/wire"
)

const keeping = `
system: crm
tenants: [acme]
owner: sales-ops
base_url: https://crm.example
redact: [iban]
objects:
  contact:
    read: { path: "/contacts/{{ object }}" }
    version: response.headers.etag
    keep: [state, address.country]
defaults:
  outcomes: [{ when: response.status == 200, is: applied }]
  result: { version: response.headers.etag, fields: response.body }
actions:
  set:
    object: contact
    target: input.id
    request: { method: PATCH, path: "/contacts/{{ object }}", headers: { If-Match: "{{ version }}" }, body: { tier: "{{ input.level }}" } }
    compensations:
      restore:
        guarantee: version
        require: "true"
        ensure: "true"
        request: { method: PATCH, path: "/contacts/{{ object }}", headers: { If-Match: "{{ version }}" }, body: "{{ restore }}" }
`

func TestKeepIsCheckedAtLoad(t *testing.T) {
	const list, require, ensure, body = "[state, address.country]", `require: "true"`, `ensure: "true"`, "{{ restore }}"
	for _, c := range []struct{ old, new, want string }{
		{list, "[]", ""},
		{list, "", "give a list of fields"},
		{list, "[address.]", `"address." is not a field's name`},
		{list, `["*"]`, `"*" is not a field's name`},
		{list, `[" state"]`, "is not a field's name"},
		{list, "[iban]", "iban is listed under `redact`"},
		{require, "require: current.state == 'open' && current.address.country == 'NO' && current.tier != ''", ""},
		{require, "require: current.email != ''", "current.email needs a value that object contact does not keep"},
		{require, "require: current.address.street != ''", "current.address.street needs a value"},
		{ensure, "ensure: current.state == forward.before.name", "forward.before.name needs a value"},
		{body, "{{ merge(current, restore) }}", ""},
		{body, "{{ forward.before }}", "forward.before holds fields that object contact does not keep"},
		{body, "{{ {'to': forward.receipt.body.data.email} }}", "forward.receipt.body.data.email needs a value"},
		{body, "{{ {'to': forward.receipt.headers.link} }}", "forward.receipt.headers.link needs a value"},
		{body, "{{ {'to': forward.receipt.headers.location} }}", ""},
		{"response.status == 200", "response.body.email != ''", ""},
		{"{{ input.level }}", "{{ current.score + 1 }}", "current.score needs a value"},
	} {
		_, err := load(t, strings.Replace(keeping, c.old, c.new, 1))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want %q", c.new, err, c.want)
		}
	}
}

func TestAnActionKeepsTheFieldsThatItsRequestSets(t *testing.T) {
	for _, body := range []string{
		`{ tier: "{{ input.level }}" }`,
		`"{{ merge(current, {'tier': input.level}) }}"`,
		`"{{ {'state': current.state + '!', 'tier': input.level} }}"`, // this cannot be built without a record
		`'{{ {"state": current.state + "!", "tier": input.level} }}'`,
	} {
		a := actions(t, strings.Replace(keeping, `{ tier: "{{ input.level }}" }`, body, 1))[0]
		if keep := a.Keep(wire.Vars{Input: []byte(`{"id":"R","level":"gold"}`)}); !slices.Contains(keep.Written, "tier") {
			t.Errorf("%s keeps %v", body, keep.Written)
		}
	}
	if keep := actions(t, strings.Replace(keeping, "keep:", "stamped:", 1))[0].Keep(wire.Vars{}); keep != nil {
		t.Errorf("with no `keep`: %+v", keep)
	}
}

// undoing returns an undo's values, with a record whose email, tags and street are hashed.
func undoing(t *testing.T) wire.Vars {
	t.Helper()
	var contact wire.Fields
	if err := json.Unmarshal([]byte(`{"state":"open","email":"a@example.com","tags":["vip"],"address":{"country":"NO","street":"Main"}}`), &contact); err != nil {
		t.Fatal(err)
	}
	lens := record.Lens{Keep: &wire.Keep{Named: []string{"state", "address.country"}}, Object: "R", Digest: (*datakey.Ring)(nil).Digest}
	contact = lens.Fields(contact)
	return wire.Vars{
		Object: "R", Version: wire.Version{Text: `"1"`}, Current: contact, Keep: lens,
		Forward: &wire.Forward{Input: []byte(`{"field":"email"}`), Before: contact, Written: contact, Restore: contact},
	}
}

func TestAValueThatIsNotKeptMeetsNoCondition(t *testing.T) {
	for _, condition := range []string{
		"current[forward.input.field] != 'blocked@example.com'",
		"current[?forward.input.field].orValue('') != 'x'",
		"current[forward.input.field] == 'x' || true",
		"current.address != {'country': 'NO', 'street': 'Closed'}",
		"current == forward.written",
		"!current.exists(name, value, value == ['blocked'])",
		"!current.exists(name, value, name == 'tags' && 'blocked' in value)",
	} {
		edits := strings.NewReplacer(`require: "true"`, `require: "`+condition+`"`, `ensure: "true"`, `ensure: "`+condition+`"`)
		c := actions(t, edits.Replace(keeping))[0].Compensations[0]
		for name, check := range map[string]func(wire.Vars) (bool, error){"require": c.Require, "ensure": c.Ensure} {
			if holds, err := check(undoing(t)); holds || !errors.Is(err, connector.ErrNotKept) {
				t.Errorf("%s: %s gives %v, %v", name, condition, holds, err)
			}
		}
	}
}

func TestAValueThatIsNotKeptIsNeverSent(t *testing.T) {
	for _, body := range []string{
		"restore", "merge(current, {'state': 'x'})", "pick(forward.before, ['email'])", "{'state': forward.before.address}",
		"{'state': 'Was ' + forward.before[forward.input.field]}", "{'state': size(forward.before[forward.input.field])}",
		"restore.transformMap(name, value, value != null, value)",
	} {
		text := strings.NewReplacer("{{ restore }}", "{{ "+body+" }}", "target: input.id", "target: input.id\n    scope: [tier]").Replace(keeping)
		if r, err := actions(t, text)[0].Compensations[0].Render(undoing(t)); !errors.Is(err, connector.ErrNotKept) {
			t.Errorf("%s gives %s, %v", body, r.Body, err)
		}
	}
}

func TestAnInputWithAPlaceholderIsRefused(t *testing.T) {
	a := actions(t, keeping)[0]
	for input, refused := range map[string]bool{
		`{"level":"[not kept]"}`: true, `{"level":["Dear [not kept, changed]"]}`: true, `{"level":"\u005bnot kept]"}`: true,
		`{"level":"[not kept in stock]"}`: false,
	} {
		if err := a.ValidateInput([]byte(input)); (err != nil) != refused {
			t.Errorf("%s: %v", input, err)
		}
	}
}

func TestNoPartStoresWholeARecordThatKeepsLess(t *testing.T) {
	const account = `objects:
  account:
    read: { path: "/accounts/{{ object }}" }
    version: response.headers.etag
    parts: { contacts: { object: contact, read: { path: "/accounts/{{ object }}/contacts" } } }
`
	if _, err := load(t, strings.Replace(keeping, "objects:\n", account, 1)); err == nil || !strings.Contains(err.Error(), "give account a `keep` too") {
		t.Errorf("got %v", err)
	}
	if _, err := load(t, strings.Replace(keeping, "objects:\n", account+"    keep: []\n", 1)); err != nil {
		t.Error(err)
	}
}
