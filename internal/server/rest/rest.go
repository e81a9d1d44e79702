// Package rest serves openapi.yaml. It validates requests against that file and maps them to the service.
package rest

import (
	"errors"
	"net/http"

	"github.com/go-chi/chi/v5"

	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/admission"
	"example.com/guard/internal/service"
)

// Mount adds the /v1 routes to the router.
func Mount(router chi.Router, s *service.Service, g *admission.Gate) error {
	v, err := newValidator(g)
	if err != nil {
		return err
	}
	badRequest := func(w http.ResponseWriter, r *http.Request, err error) { g.Fail(w, r, bindingRefusal(err)) }
	strict := NewStrictHandlerWithOptions(handlers{s}, nil, StrictHTTPServerOptions{RequestErrorHandlerFunc: badRequest, ResponseErrorHandlerFunc: g.Fail})
	HandlerWithOptions(strict, ChiServerOptions{BaseRouter: router.With(g.Admit, v.middleware), ErrorHandlerFunc: badRequest})
	return nil
}

// bindingRefusal words what the generated server could not bind.
func bindingRefusal(err error) error {
	if missing, ok := errors.AsType[*RequiredHeaderError](err); ok {
		return refusal.New(refusal.Malformed, "header_missing", "The request has no %s header.", missing.ParamName).
			In(missing.ParamName).Try("Send an id of your own for this request, and the same one whenever you repeat it.")
	}
	r := refusal.New(refusal.Malformed, "malformed_request", "The request cannot be read: %v.", err)
	if format, ok := errors.AsType[*InvalidParamFormatError](err); ok {
		return r.In(format.ParamName)
	}
	return r
}
