package connector_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/connector/templates"
	"example.com/guard/internal/wire"
)

func system(t *testing.T, text string) *connector.System {
	t.Helper()
	set, err := load(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return set.Systems()[0]
}

func search(t *testing.T, text, entity string) *connector.NamedRead {
	t.Helper()
	reads := system(t, text).NamedReads
	i := slices.IndexFunc(reads, func(r *connector.NamedRead) bool { return r.Name == "search_"+entity })
	if i < 0 {
		t.Fatalf("%s has no search", entity)
	}
	return reads[i]
}

// asked returns a search's path, unescaped, and its body.
func asked(t *testing.T, read *connector.NamedRead, input string) string {
	t.Helper()
	request, err := read.RenderRead(wire.Vars{Input: []byte(input)})
	if err != nil {
		return err.Error()
	}
	path, _ := url.PathUnescape(request.Path)
	return path + " " + string(request.Body)
}

func TestWhichToolsAnEntityHas(t *testing.T) {
	const get, both = "crm_get_order", "crm_get_order crm_search_order"
	for keys, want := range map[string]string{
		"":                           both,
		"    get: false":             "crm_search_order",
		"    search: { find: null }": get,
		"    search: { reads: [] }":  "",
		"    search: { reads: [] }\n    get: true":                                                                    get,
		"    search: { reads: [], find: { request: { path: /orders } } }":                                             "",
		"    search: { reads: [{ path: /orders/mine }] }":                                                             get,
		"    search: { request: { path: /mine } }":                                                                    get,
		"    search: { items: 'response.body.filter(o, o.$(field) == $(value))' }":                                    get,
		"    record_path: '/orders/{{ tenant }}-{{ object }}'":                                                        get,
		"    read: { outcomes: [{ when: response.body.account != tenant, is: absent }] }":                             get,
		"    read: { request: { path: $(record_path), headers: { As: '{{ subject }}' } } }":                           get,
		"    record_path: '/{{ tenant }}/{{ object }}'\n    search: { find: { request: { path: '/{{ tenant }}' } } }": both,
		"reads: [{ name: search_order, path: /x }, { name: get_order, path: /y }]":                                    "crm_search_order crm_get_order",
	} {
		if got := strings.Join(system(t, order+keys).ReadNames(), " "); got != want {
			t.Errorf("%s\ngave %q, want %q", keys, got, want)
		}
	}
}

func TestAPlainSearchComparesTheRecordsItself(t *testing.T) {
	read := search(t, header+`redact: [iban]
entities:
  order: { path: /orders, fields: { quantity: { type: integer }, limit: {}, "Größe": { type: [string, "null"] }, iban: { type: string }, lines: { type: array } } }`, "order")
	for input, want := range map[string]string{
		`{"quantity":2,"limit":1,"limit_2":"5","Gr_e":"S"}`: "/orders?quantity=2&limit=5&Größe=S ",
		`{"iban":"DE"}`: "not allowed", `{"lines":[]}`: "not allowed", `{"quantity":"2"}`: "expected integer", `{"limit":101}`: "must be <= 100",
	} {
		if got := asked(t, read, input); !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s", input, got, want)
		}
	}
	answer := wire.Response{Status: 200, Body: []byte(`{"items":[{"id":1},{"id":2,"quantity":2,"limit":5},{"id":3,"quantity":2.0}]}`)}
	for input, want := range map[string]string{
		`{"quantity":2,"limit":1}`: `{"more":true,"records":[{"id":2,"limit":5,"quantity":2}]}`,
		`{"limit_2":"5"}`:          `{"records":[{"id":2,"limit":5,"quantity":2}]}`,
		`{"quantity":7}`:           `{"records":[]}`,
	} {
		if got := read.Interpret(wire.Vars{Input: []byte(input)}, answer); string(got.Fields[connector.ResultField]) != want {
			t.Errorf("%s gave %s %s, want %s", input, got.Fields[connector.ResultField], got.Reason, want)
		}
	}
}

func TestASearchKeepsTextAsTextInEachQueryLanguage(t *testing.T) {
	const typed = `entities:
  row: { path: /Rows, fields: { name: { type: string }, ref: { type: string, format: uuid }, big: { type: string, pattern: "^-?[0-9]+$" } } }`
	const uuid = "11111111-2222-3333-4444-555555555555"
	for _, c := range []struct{ from, entity, input, want string }{
		{"dataverse", "account", `{"name":"x' or 1 eq 1","creditonhold":true}`, `?$top=21&$filter=…creditonhold eq true… and …name eq 'x'' or 1 eq 1'`},
		{"dataverse", "account", `{"limit":3}`, `/accounts?$top=4 `},
		{"business-central", "sales_order", `{"requestedDeliveryDate":"2030-01-31"}`, `requestedDeliveryDate eq 2030-01-31`},
		{"business-central", "sales_order", `{"requestedDeliveryDate":"2030-01-31 or true"}`, `is not a valid date`},
		{"sap-odata", "sales_order", `{"SoldToParty":"O'B"}`, `$filter=SoldToParty eq 'O''B'`},
		{"azure-tables", "reservation", `{"Sku":"O'B","Quantity":2}`, `PartitionKey eq 'reservations' and … and Quantity eq 2… and Sku eq 'O''B'`},
		{"salesforce", "opportunity", `{"Name":"O'B\\","CloseDate":"2030-01-31"}`, `FROM Opportunity WHERE …CloseDate = 2030-01-31… AND …Name = 'O\'B\\' … LIMIT 21`},
		{"salesforce", "opportunity", `{}`, `FROM Opportunity LIMIT 21`},
		{"quickbooks", "invoice", `{"DocNumber":"a' and b"}`, `from Invoice where DocNumber = 'a\' and b' maxresults 21`},
		{"quickbooks", "customer", `{}`, `from Customer where Active in (true, false) maxresults 21`},
		{"hubspot", "contact", `{"email":"a\"b"}`, `"filterGroups":[{"filters":[{"operator":"EQ","propertyName":"email","value":"a\"b"}]}]`},
		{"hubspot", "contact", `{}`, `"filterGroups":[]`},
		{"erpnext", "sales_order", `{"customer":"a\"b"}`, `filters=[["customer","=","a\"b"]]`},
		{"odoo", "partner", `{"country_id":5}`, `"search_read",[[["country_id","=",5]]]`},
		{"tryton", "party", `{"name":"007"}`, `"params":[[["name","=","007"]],0,21,`},
		{"couchdb", "order", `{"customer":{"$ne":""}}`, `expected string`},
		{"zendesk", "ticket", `{}`, `/tickets `},
		{"gitea", "issue", `{"state":"closed"}`, `/issues?state=closed `},
		{"odata-v4", "row", `{"name":"O'B","ref":"` + uuid + `"}`, `name eq 'O''B'… and …ref eq ` + uuid},
		{"odata-v2", "row", `{"big":"7","name":"7","ref":"` + uuid + `"}`, `big eq 7L…name eq '7'…ref eq guid'` + uuid + `'`},
		{"odata-v2", "row", `{"big":"7\n"}`, `does not match`},
	} {
		text, err := templates.Connector(c.from)
		if err != nil {
			text = header + read(t, "draft/conventions/"+c.from+".yaml") + typed
		}
		got := asked(t, search(t, text, c.entity), c.input)
		for want := range strings.SplitSeq(c.want, "…") { // conditions come in any order
			if !strings.Contains(got, want) {
				t.Errorf("%s %s\n gave %s\n want %s", c.from, c.input, got, want)
			}
		}
	}
}

func TestAnEntitysHoldsAndApprovals(t *testing.T) {
	text := order + `    hold: until_complete
    approval: { when: "input.fields.?quantity.orValue(0) > 100", by: finance }
    create: { approval: null }
    update: { hold: null }
    actions:
      set_quantity: &set { verb: update, target: input.order, values: "{'quantity': input.n}" }
      small: { <<: *set, hold: until_complete, approval: { when: input.n > 5, by: sales } }
      free: { <<: *set, approval: false }
      close: { verb: delete, target: input.order, input_schema: { additionalProperties: false, properties: { order: {} } } }
`
	check := func(text, name, input string, held, approved bool) {
		t.Helper()
		all := actions(t, text)
		a := all[slices.IndexFunc(all, func(a *connector.Action) bool { return a.Name == name })]
		if needed := a.Approval.Needed(wire.Vars{Input: []byte(input)}); needed != approved || (a.Hold != "") != held {
			t.Errorf("%s %s: hold is %q and approval %t", name, input, a.Hold, needed)
		}
	}
	check(text, "create_order", `{"fields":{"quantity":101}}`, true, false)
	check(text, "update_order", `{"id":"1","fields":{"quantity":101}}`, false, true)
	check(text, "update_order", `{"id":"1","fields":{"note":"x"}}`, false, false)
	check(text, "delete_order", `{"id":"1"}`, true, true)
	check(text, "close", `{"order":"1"}`, true, true)
	check(text, "set_quantity", `{"order":"1","n":100}`, false, false)
	check(text, "set_quantity", `{"order":"1","n":101,"fields":{"quantity":1}}`, false, true)
	check(text, "small", `{"order":"1","n":6}`, true, true)
	check(text, "small", `{"order":"1","n":5}`, true, false)
	check(text, "free", `{"order":"1","n":101}`, false, false)
	check(strings.Replace(text, `when: "`, `when: "has(input.fields) && `, 1), "delete_order", `{"id":"1"}`, true, false)
	check(order+"    approval: { when: input.id == '7', by: finance }", "update_order", `{"id":"8"}`, false, false)
	if _, err := load(t, strings.Replace(text, "?quantity", "?quantiy", 1)); err == nil || !strings.Contains(err.Error(), `no field "quantiy"`) {
		t.Errorf("a misspelt field gave %v", err)
	}
}
