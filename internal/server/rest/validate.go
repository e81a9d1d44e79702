package rest

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"example.com/guard"
	"example.com/guard/internal/server/admission"
	"example.com/guard/internal/server/openapi"
)

// validator refuses the requests that openapi.yaml rules out.
type validator struct {
	operations map[route]operation
	admission  *admission.Controller
}

type route struct{ method, pattern string }

// operation is what the requests to one route are checked against.
type operation struct {
	query []parameter
	body  *schema // nil if it takes none
}

func newValidator(controller *admission.Controller) (validator, error) {
	description, err := openapi.Parse(guard.OpenAPI)
	if err != nil {
		return validator{}, err
	}
	v := validator{operations: map[route]operation{}, admission: controller}
	compile := compiler{}
	for _, op := range description.Operations {
		if v.operations[route{op.Method, op.Path}], err = compile.operation(op); err != nil {
			return validator{}, fmt.Errorf("openapi.yaml: %s: %w", op.OperationID, err)
		}
	}
	return v, nil
}

func (v validator) middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		op := v.operations[route{r.Method, chi.RouteContext(r.Context()).RoutePattern()}]
		err := checkQuery(r, op.query)
		if err == nil && op.body != nil {
			err = v.checkBody(w, r, op.body)
		}
		if err != nil {
			v.admission.Fail(w, r, err)
			return
		}
		for _, name := range []string{"Idempotency-Key", "If-Match", "Prefer"} { // a generated client sends what was left unset
			if values := r.Header[name]; len(values) == 1 && values[0] == "" {
				delete(r.Header, name)
			}
		}
		if prefer := r.Header["Prefer"]; len(prefer) > 1 {
			r.Header.Set("Prefer", strings.Join(prefer, ","))
		}
		if strings.HasSuffix(r.URL.Path, "/completion") {
			r = r.WithContext(context.WithValue(r.Context(), preferKey{}, r.Header.Get("Prefer")))
		}
		next.ServeHTTP(w, r)
	})
}

type preferKey struct{}

// preferOf returns a completion's Prefer header. Declaring it in openapi.yaml would change the released client's signature.
func preferOf(ctx context.Context) string {
	prefer, _ := ctx.Value(preferKey{}).(string)
	return prefer
}
