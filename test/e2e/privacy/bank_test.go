package privacy

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

const bankConnector = `
system: bank
tenants: [tenant-demo]
owner: finance
base_url: ${BANK_URL}
redact: [iban, pin]
timeout: 5s
retry: { attempts: 4, first_delay: 20ms, max_delay: 50ms }
objects:
  payee:
    read: { path: "/payees/{{ object }}" }
    version: response.headers.etag
    fields: response.body
defaults:
  dedupe_window: 24h
  outcomes:
    - { when: response.status == 200, is: applied }
    - { when: response.status == 412, is: conflict, reason: "{{ response.body.message }}" }
    - { when: response.status == 422, is: rejected, reason: "{{ response.body.message }}" }
    - { when: response.status == 403, is: denied, reason: "{{ response.body.message }}" }
    - { when: response.status == 429, is: retry, reason: "{{ response.body.message }}" }
  result: { object: response.body.id, version: response.headers.etag, fields: response.body }
  lookup:
    returns: original
    request: { path: "/requests/{{ request.id }}" }
    outcomes: [{ when: response.status == 200, is: applied }, { when: response.status == 404, is: absent }]
actions:
  open: &open
    object: payee
    scope: [state]
    request:
      method: POST
      path: /payees
      query: { iban: "{{ input.iban }}" }
      headers: { Idempotency-Key: "{{ request.id }}", Task: "{{ task }}" }
      body: { name: "{{ input.name }}", iban: "{{ input.iban }}", pin: "{{ input.pin }}" }
    compensations:
      close:
        guarantee: version
        require: current.state == 'open'
        request:
          method: PATCH
          path: "/payees/{{ object }}"
          headers: { If-Match: "{{ version }}", Idempotency-Key: "{{ request.id }}", Task: "{{ task }}" }
          body: { state: closed, pin: "{{ input.?pin.orValue('') }}" }
  open_later: { <<: *open, hold: until_complete }
  open_approved: { <<: *open, approval: { by: finance } }
  open_misread:
    <<: *open
    result: { object: "response.body.results[input.iban].id" }
  open_misbuilt:
    <<: *open
    request: { method: POST, path: /payees, headers: { Idempotency-Key: "{{ request.id }}" }, body: { at: "{{ {'x': 1}[input.iban] }}" } }
  rename:
    object: payee
    target: input.id
    scope: [name]
    request:
      method: PATCH
      path: "/payees/{{ object }}"
      headers: { If-Match: "{{ version }}", Idempotency-Key: "{{ request.id }}", Task: "{{ task }}" }
      body: { name: "{{ input.name }}", pin: "{{ input.pin }}" }
    compensations:
      restore:
        guarantee: version
        restores: true
        request:
          method: PATCH
          path: "/payees/{{ object }}"
          headers: { If-Match: "{{ version }}", Idempotency-Key: "{{ request.id }}", Task: "{{ task }}" }
          body: "{{ restore }}"
`

type payee struct {
	version int
	fields  map[string]string
}

// bank repeats all that it knows of a payee in every answer. It never returns a PIN under its own name.
type bank struct {
	mu      sync.Mutex
	payees  map[string]*payee
	applied map[string]string
	// script has the statuses that a task's next writes get. After 500 the write has taken effect.
	script map[string][]int
	// sent has the bodies of each request id's writes.
	sent map[string][]string
}

func newBank() *bank {
	return &bank{payees: map[string]*payee{}, applied: map[string]string{}, script: map[string][]int{}, sent: map[string][]string{}}
}

func (b *bank) answer(task string, statuses ...int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.script[task] = statuses
}

// add makes a payee that the guard has never seen.
func (b *bank) add(id string, fields map[string]string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.payees[id] = &payee{1, fields}
}

func (b *bank) edit(id, field, value string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.payees[id].fields[field] = value
	b.payees[id].version++
}

func (b *bank) field(id, field string) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.payees[id] == nil {
		return ""
	}
	return b.payees[id].fields[field]
}

func (b *bank) created(request string) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.applied[request]
}

func (b *bank) bodies(request string) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.sent[request]
}

func (b *bank) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	b.mu.Lock()
	defer b.mu.Unlock()
	id, key, task := strings.TrimPrefix(r.URL.Path, "/payees/"), r.Header.Get("Idempotency-Key"), r.Header.Get("Task")
	if request, isLookup := strings.CutPrefix(r.URL.Path, "/requests/"); isLookup {
		id = b.applied[request]
	}
	if r.Method == http.MethodGet {
		b.show(w, id)
		return
	}
	b.sent[key] = append(b.sent[key], string(body))
	p := &payee{fields: map[string]string{"state": "open"}}
	if old := b.payees[id]; old != nil {
		p = &payee{old.version, maps.Clone(old.fields)}
	} else {
		id = fmt.Sprintf("P-%d", len(b.payees)+1)
	}
	var set map[string]string
	_ = json.Unmarshal(body, &set) // the guard sends only texts
	maps.DeleteFunc(set, func(_, value string) bool { return value == "" })
	maps.Copy(p.fields, set)
	status := http.StatusOK
	if next := b.script[task]; len(next) > 0 {
		status, b.script[task] = next[0], next[1:]
	}
	if match := r.Header.Get("If-Match"); match != "" && match != strconv.Quote(strconv.Itoa(p.version)) {
		status = http.StatusPreconditionFailed
	}
	if status == http.StatusOK || status == http.StatusInternalServerError {
		p.version++
		b.payees[id], b.applied[key] = p, id
	}
	if status == http.StatusOK {
		b.show(w, id)
		return
	}
	iban := p.fields["iban"]
	pin, _ := strconv.Atoi(p.fields["pin"])
	w.Header().Set("Content-Location", "/payees?iban="+url.QueryEscape(iban))
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{
		"message": fmt.Sprintf("%s cannot use account %s with PIN %d", p.fields["name"], iban, pin), "request": string(body), "got": pin,
		"printed": strings.Join(regexp.MustCompile(`\S{1,4}`).FindAllString(strings.ToLower(iban), -1), " "),
		"errors":  map[string]string{strings.ReplaceAll(iban, " ", ""): "refused"}, "token": base64.StdEncoding.EncodeToString([]byte(iban)),
	})
}

func (b *bank) show(w http.ResponseWriter, id string) {
	p := b.payees[id]
	if p == nil {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	w.Header().Set("ETag", strconv.Quote(strconv.Itoa(p.version)))
	shown := map[string]any{"id": id, "statement": "Pays to " + strings.ToLower(p.fields["iban"]), "results": map[string]string{}}
	for name, value := range p.fields {
		if name != "pin" {
			shown[name] = value
		}
	}
	_ = json.NewEncoder(w).Encode(shown)
}
