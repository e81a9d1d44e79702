// Package mcpserver offers the guard's use cases as MCP tools: one for each connector action, and a fixed set for
// tasks and undos. It stores nothing between requests, so any replica answers any of them, and each sees the current
// grants and connectors. [Mount] adds /mcp to a router.
package mcpserver

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"

	"github.com/go-chi/chi/v5"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/admission"
	"example.com/guard/internal/service"
)

const (
	endpoint  = "/mcp"
	wellKnown = "/.well-known/oauth-protected-resource"
)

// Options are what the endpoint needs of its replica.
type Options struct {
	Service   *service.Service
	Admission *admission.Controller
	Log       *slog.Logger
	Version   string
	// Issuer is where clients get their tokens.
	Issuer string
	// Origin gives the URL at which a request's caller reaches the guard.
	Origin func(*http.Request) string
	// Public is set when that URL is configured. A proxy on this host may then pass on another host name.
	Public bool
}

type serverKey struct{}

// Mount adds /mcp and its RFC 9728 metadata to the router.
func Mount(router chi.Router, o Options) {
	for _, resource := range []string{"", endpoint} {
		router.HandleFunc(wellKnown+resource, func(w http.ResponseWriter, r *http.Request) {
			auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
				Resource: o.Origin(r) + resource, AuthorizationServers: []string{o.Issuer}, BearerMethodsSupported: []string{"header"},
				ResourceName: "Guard", ResourceDocumentation: o.Origin(r) + "/docs",
			}).ServeHTTP(w, r)
		})
	}
	transport := mcp.NewStreamableHTTPHandler(
		func(r *http.Request) *mcp.Server { return r.Context().Value(serverKey{}).(*mcp.Server) },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, DisableLocalhostProtection: o.Public, MaxRequestBodyBytes: -1})
	router.With(o.challenge, o.sameOrigin, o.Admission.Admit).HandleFunc(endpoint, func(w http.ResponseWriter, r *http.Request) {
		body, err := o.Admission.JSONBody(w, r)
		if err != nil {
			o.Admission.Fail(w, r, err)
			return
		}
		host, err := hostOf(r.Header)
		if err != nil {
			o.Admission.Fail(w, r, err)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		transport.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), serverKey{}, newServer(r.Context(), &o, host))))
	})
}

// sameOrigin refuses what another site's page sends, as the protocol requires.
func (o Options) sameOrigin(next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	protection.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		o.Admission.Fail(w, r, refusal.New(refusal.Forbidden, "cross_origin", "A page of another origin may not call %s.", endpoint).In("Origin"))
	}))
	return protection.Handler(next)
}

// challenge tells a client whose token is refused where to learn how to get one.
func (o Options) challenge(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(challenger{w, o.Origin(r) + wellKnown + endpoint}, r)
	})
}

type challenger struct {
	http.ResponseWriter
	metadata string
}

func (c challenger) WriteHeader(status int) {
	if challenge := c.Header().Get("WWW-Authenticate"); challenge != "" {
		if challenge != "Bearer" {
			challenge += ","
		}
		c.Header().Set("WWW-Authenticate", fmt.Sprintf("%s resource_metadata=%q", challenge, c.metadata))
	}
	c.ResponseWriter.WriteHeader(status)
}

func (c challenger) Unwrap() http.ResponseWriter { return c.ResponseWriter }
