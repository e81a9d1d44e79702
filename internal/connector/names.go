package connector

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/wire"
)

var (
	writeNames    = []string{"tenant", "task", "input", "subject", "claims", "request.id", "request.uuid", "request.first_sent"}
	recordNames   = []string{"object", "version"}
	responseNames = []string{"response.status", "response.headers", "response.body", "response.text", "response.xml", "response.is_error"}
	resultNames   = []string{"result.object", "result.version", "result.fields"}
	forwardNames  = []string{
		"forward.id", "forward.uuid", "forward.input", "forward.object", "forward.version",
		"forward.written", "forward.before", "forward.before_version", "forward.receipt", "forward.parts", "forward.subject", "forward.claims", "restore",
	}
)

// callerNames came after the first release, whose files may have loop variables of those names.
var callerNames = []string{"subject", "claims"}

func newEnv(names ...[]string) *expr.Env {
	return expr.NewEnv(slices.Concat(names...)...).Shadowable(callerNames...)
}

// writeEnvs are the expression environments for the parts of one kind of write.
type writeEnvs struct {
	request, answer, matches            *expr.Env
	lookup, lookupAnswer, lookupMatches *expr.Env
}

func newWriteEnvs(requestOnly, everywhere []string) writeEnvs {
	all := slices.Concat(writeNames, recordNames, everywhere)
	job := []string{"job"}
	return writeEnvs{
		request: newEnv(writeNames, requestOnly, everywhere),
		answer:  newEnv(all, responseNames), matches: newEnv(all, responseNames, resultNames),
		lookup: newEnv(all, job), lookupAnswer: newEnv(all, job, responseNames), lookupMatches: newEnv(all, job, responseNames, resultNames),
	}
}

// writeKind decides which names a write's expressions may use.
type writeKind string

const (
	kindCreate       writeKind = "create"
	kindUpdate       writeKind = "update"
	kindCompensation writeKind = "compensation"
)

var (
	compensationEnvs = newWriteEnvs([]string{"object", "version", "current"}, forwardNames)
	envsByKind       = map[writeKind]writeEnvs{
		kindCreate: newWriteEnvs(nil, nil), kindUpdate: newWriteEnvs(recordNames, []string{"current"}), kindCompensation: compensationEnvs,
	}

	targetEnv     = expr.NewEnv("tenant", "task", "input")
	approvalEnv   = newEnv([]string{"tenant", "task", "input"}, callerNames)
	readEnv       = newEnv([]string{"tenant", "task", "object"}, callerNames)
	readAnswerEnv = newEnv([]string{"tenant", "task", "object"}, responseNames)
	writesEnv     = expr.NewEnv("input")
	linkEnv       = expr.NewEnv("object")
)

// RequestUUID is `request.uuid`: always the same for one write, and different in every tenant.
func RequestUUID(tenant wire.Tenant, id wire.WriteID) string {
	return expr.UUID(string(tenant) + "\x00" + string(id))
}

func values(v wire.Vars) expr.Values { return valuesWithholding(v, nil) }

func valuesWithholding(v wire.Vars, w *Withholding) expr.Values {
	if len(v.Input) == 0 {
		v.Input = json.RawMessage("{}")
	}
	return expr.OnDemand(func(name string) (any, bool) {
		value, known := valueOf[name]
		if !known {
			return nil, false
		}
		return value(&v, w), true
	})
}

// valueOf gives each name's value.
var valueOf = map[string]func(*wire.Vars, *Withholding) any{
	"tenant":  func(v *wire.Vars, _ *Withholding) any { return string(v.Tenant) },
	"task":    func(v *wire.Vars, _ *Withholding) any { return string(v.Task) },
	"input":   func(v *wire.Vars, _ *Withholding) any { return v.Input },
	"object":  func(v *wire.Vars, _ *Withholding) any { return string(v.Object) },
	"version": func(v *wire.Vars, _ *Withholding) any { return versionValue(v.Version) },
	"job":     func(v *wire.Vars, _ *Withholding) any { return v.Job },
	"subject": func(v *wire.Vars, _ *Withholding) any { return v.Subject },
	"claims":  func(v *wire.Vars, _ *Withholding) any { return fieldsValue(v.Claims) },
	"current": func(v *wire.Vars, w *Withholding) any { return w.fields(v.Current) },
	"forward": func(v *wire.Vars, w *Withholding) any { return forwardValue(v.Tenant, v.Forward, w) },
	"restore": func(v *wire.Vars, w *Withholding) any {
		if v.Forward == nil || v.Forward.Before == nil {
			return nil
		}
		return w.fields(v.Forward.Restore)
	},
	"request": func(v *wire.Vars, _ *Withholding) any {
		return expr.Values{
			"id":   string(v.RequestID),
			"uuid": expr.Lazy(func() any { return RequestUUID(v.Tenant, v.RequestID) }),
			// Whole seconds read the same before and after the database has stored them.
			"first_sent": v.FirstSent.UTC().Truncate(time.Second),
		}
	},
}

func versionValue(v wire.Version) any {
	switch {
	case v.IsZero():
		return nil
	case v.Number && json.Valid([]byte(v.Text)):
		return json.Number(v.Text)
	default:
		return v.Text
	}
}

func fieldsValue(fields wire.Fields) any { return map[string]json.RawMessage(fields) }

func forwardValue(tenant wire.Tenant, f *wire.Forward, w *Withholding) any {
	if f == nil {
		return nil
	}
	forward := expr.Values{
		"id": string(f.ID), "uuid": expr.Lazy(func() any { return RequestUUID(tenant, f.ID) }),
		"input": expr.JSON(f.Input), "object": string(f.Object),
		"version": versionValue(f.Version), "before_version": versionValue(f.BeforeVersion),
		"written": expr.Lazy(func() any { return w.fields(f.Written) }),
		"subject": f.Subject, "claims": expr.Lazy(func() any { return fieldsValue(f.Claims) }),
		"parts": expr.Lazy(func() any { return w.fields(f.Parts) }),
	}
	// With no `before` there is nothing to restore, and an empty map would hide that.
	if f.Before != nil {
		forward["before"] = expr.Lazy(func() any { return w.fields(f.Before) })
	}
	if r := f.Receipt; r != nil {
		forward["receipt"] = expr.Values{"status": r.Status, "headers": r.Headers, "body": w.JSON("forward.receipt.body", r.Body)}
	}
	return forward
}

func responseValue(r wire.Response) expr.Values {
	text := expr.Lazy(func() any {
		if r.Text != nil {
			return *r.Text
		}
		return string(r.Body)
	})
	return expr.Values{
		"status": r.Status, "is_error": r.Status >= http.StatusBadRequest, "text": text, "xml": xmlValue(r, nil),
		"headers": expr.Lazy(func() any { return LowerHeaders(r.Header) }),
		"body": expr.Lazy(func() any {
			if body, isJSON := JSONBody(r.Body); isJSON || len(body) == 0 {
				return body
			}
			return text
		}),
	}
}

// receiptValue is `response` as far as a receipt has kept it.
func receiptValue(r *wire.Receipt) expr.Values {
	response := expr.Values{"status": r.Status, "is_error": r.Status >= http.StatusBadRequest, "headers": r.Headers, "body": expr.JSON(r.Body)}
	var text string
	if r.Text && !r.Truncated && json.Unmarshal(r.Body, &text) == nil && !strings.Contains(text, damaged) {
		response["xml"] = xmlValue(wire.Response{Header: http.Header{"Content-Type": {textType}}, Body: []byte(text)}, nil)
	}
	return response
}

// LowerHeaders returns headers as expressions and receipts show them: lower-case names, repeats joined by commas.
func LowerHeaders(header map[string][]string) map[string]string {
	lower := make(map[string]string, len(header))
	for name, all := range header {
		lower[strings.ToLower(name)] = strings.Join(all, ", ")
	}
	return lower
}
