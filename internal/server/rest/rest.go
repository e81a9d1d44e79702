// Package rest serves the /v1 API. Routing and types are generated from openapi.yaml, and requests are validated
// against the same file, so the server cannot drift from it. Each handler only maps an operation to a service method.
// [Mount] adds the routes.
package rest

import (
	"errors"
	"log/slog"
	"net/http"

	"github.com/go-chi/chi/v5"

	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/admission"
	"example.com/guard/internal/service"
)

// Mount adds the /v1 routes to the router.
func Mount(router chi.Router, s *service.Service, controller *admission.Controller, log *slog.Logger) error {
	v, err := newValidator(controller)
	if err != nil {
		return err
	}
	badRequest := func(w http.ResponseWriter, r *http.Request, err error) { controller.Fail(w, r, bindingRefusal(err)) }
	strict := NewStrictHandlerWithOptions(handlers{s, log}, nil, StrictHTTPServerOptions{RequestErrorHandlerFunc: badRequest, ResponseErrorHandlerFunc: controller.Fail})
	HandlerWithOptions(strict, ChiServerOptions{BaseRouter: router.With(controller.Admit, v.middleware), ErrorHandlerFunc: badRequest})
	return nil
}

// bindingRefusal converts the generated server's binding error to a refusal.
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
