package guardtest

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"example.com/guard"
)

// description is read by kin-openapi, which the server does not use, so the check shares none of its mistakes.
var description = sync.OnceValues(func() (*openapi3.T, error) { return openapi3.NewLoader().LoadFromData(guard.OpenAPI) })

// checkResponses fails the test on a 500, and on any answer that openapi.yaml does not describe.
func checkResponses(t testing.TB) func(http.Handler) http.Handler {
	doc, err := description()
	if err != nil {
		t.Fatal(err)
	}
	routes := chi.NewRouter()
	for path := range doc.Paths.Map() {
		routes.HandleFunc(path, http.NotFound)
	}
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			item := doc.Paths.Value(routes.Find(chi.NewRouteContext(), r.Method, r.URL.EscapedPath()))
			if item == nil || item.Operations()[r.Method] == nil || strings.HasPrefix(r.URL.Path, "/v1/proxy/") {
				next.ServeHTTP(w, r)
				return
			}
			var body bytes.Buffer
			seen := middleware.NewWrapResponseWriter(w, r.ProtoMajor)
			seen.Tee(&body)
			next.ServeHTTP(seen, r)
			if r.Context().Err() != nil {
				return
			}
			err := openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
				RequestValidationInput: &openapi3filter.RequestValidationInput{Request: r, Route: &routers.Route{Spec: doc, Operation: item.GetOperation(r.Method)}},
				Status:                 seen.Status(), Header: seen.Header(), Body: io.NopCloser(&body),
			})
			if err != nil || seen.Status() == http.StatusInternalServerError {
				t.Errorf("%s %s answered %d against openapi.yaml: %v", r.Method, r.URL, seen.Status(), err)
			}
		})
	}
}
