package main

import (
	"reflect"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/connector/entity"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/saga/sagafile"
)

// annotation holds what a struct's fields do not say.
type annotation struct {
	// page, headings and prefix find its keys in the docs.
	page     string
	headings []string
	prefix   string

	required []string
	choices  choices
	// deferred gives the types of keys that are decoded later.
	deferred map[string]reflect.Type
}

type choices map[string][]string

const configuration, connectors, entities = "configuration.md", "connectors.md", "entities.md"

const credentials = "credentials.md"

var operations = []string{"Actions and compensations"}

var annotations = map[reflect.Type]annotation{
	reflect.TypeFor[config.Config]():   {page: configuration, required: []string{"auth"}},
	reflect.TypeFor[config.Auth]():     {page: configuration, prefix: "auth.", required: []string{"issuer", "audience"}},
	reflect.TypeFor[config.Claims]():   {page: configuration, prefix: "auth.claims."},
	reflect.TypeFor[config.Handoffs](): {page: configuration, prefix: "handoffs."},
	reflect.TypeFor[config.Limits]():   {page: configuration, prefix: "limits."},
	reflect.TypeFor[config.Console]():  {page: configuration, prefix: "console."},
	reflect.TypeFor[config.OIDC]():     {page: configuration, prefix: "console.oidc."},
	reflect.TypeFor[config.Tracing]():  {page: configuration, prefix: "tracing."},
	reflect.TypeFor[config.Log](): {page: configuration, prefix: "log.", choices: choices{
		"level": {"debug", "info", "warn", "error"}, "format": {"text", "json"},
	}},
	reflect.TypeFor[config.SignInClaims](): {page: configuration, prefix: "console.oidc.claims."},
	reflect.TypeFor[config.Webhook]():      {page: "notifications.md", required: []string{"url"}, choices: choices{"escape": {"none", "slack", "wecom"}}},

	reflect.TypeFor[connector.File](): {page: connectors, headings: []string{"System"}, deferred: map[string]reflect.Type{
		"entities": reflect.TypeFor[map[string]entity.File](), "entity_defaults": reflect.TypeFor[entity.File](),
	}},
	reflect.TypeFor[connector.MCPFile]():      {page: "mcp-systems.md", headings: []string{"Reaching the server"}},
	reflect.TypeFor[connector.Auth]():         {page: credentials},
	reflect.TypeFor[connector.TLSFile]():      {page: credentials},
	reflect.TypeFor[connector.OAuth2]():       {page: credentials, headings: []string{"OAuth 2.0"}, required: []string{"token_url"}, choices: choices{"client_auth": {"basic", "body"}}},
	reflect.TypeFor[connector.JWTBearer]():    {page: credentials, headings: []string{"The JWT bearer grant"}, required: []string{"key_file", "issuer"}},
	reflect.TypeFor[connector.Login]():        {page: credentials, headings: []string{"A session login"}, required: []string{"request"}},
	reflect.TypeFor[connector.ObjectFile]():   {page: connectors, headings: []string{"Objects"}},
	reflect.TypeFor[connector.PartFile]():     {page: connectors, headings: []string{"Objects"}, required: []string{"read"}},
	reflect.TypeFor[connector.TolerateFile](): {required: []string{"fields", "why"}},
	reflect.TypeFor[connector.DefaultsFile](): {page: connectors, headings: operations},
	reflect.TypeFor[connector.ActionFile]():   {page: connectors, headings: operations, required: []string{"request"}, choices: choices{"hold": {string(connector.UntilComplete)}}},
	reflect.TypeFor[connector.ApprovalFile](): {page: "controls.md", headings: []string{"Approval"}, required: []string{"by"}},
	reflect.TypeFor[connector.CompensationFile](): {page: connectors, headings: operations, required: []string{"guarantee", "request"}, choices: choices{
		"guarantee": {"version", "server_rule", "content", "coarse", "none"},
	}},
	reflect.TypeFor[connector.RequestFile](): {page: connectors, headings: []string{"Requests"}},
	reflect.TypeFor[connector.OutcomeFile](): {required: []string{"when", "is"}, choices: choices{
		"is": {"applied", "conflict", "rejected", "denied", "retry", "accepted", "absent", "unknown"},
	}},
	reflect.TypeFor[connector.LookupFile](): {page: connectors, headings: []string{"Lookups"}, choices: choices{"returns": {"original", "current"}}},
	reflect.TypeFor[connector.RouteFile]():  {page: "proxy.md", headings: []string{"Routes"}},
	reflect.TypeFor[connector.ReadFile]():   {page: "reads.md", headings: []string{"Named reads", "Through the proxy"}},

	reflect.TypeFor[entity.File]():       {page: entities, headings: []string{"An entity's keys", "Verbs"}},
	reflect.TypeFor[entity.VerbFile]():   {page: entities, headings: []string{"Verbs"}},
	reflect.TypeFor[entity.ReadFile]():   {page: entities, headings: []string{"Reading"}},
	reflect.TypeFor[entity.SearchFile](): {page: entities, headings: []string{"Searching"}},
	reflect.TypeFor[entity.FindFile]():   {page: entities, headings: []string{"The search tool"}, required: []string{"request"}},
	reflect.TypeFor[entity.PartFile]():   {page: entities, headings: []string{"Parts"}},
	reflect.TypeFor[entity.ActionFile](): {page: entities, headings: []string{"Further actions"}, required: []string{"verb"}},

	sagafile.FileType: {
		page: "sagas.md", headings: []string{"The file"},
		required: []string{"saga", "steps"}, choices: choices{"on_failure": {"compensate", "handoff"}},
		deferred: map[string]reflect.Type{"steps": reflect.SliceOf(sagafile.StepType)},
	},
	sagafile.StepType: {
		page: "sagas.md", headings: []string{"The file"},
		required: []string{"type"},
		deferred: map[string]reflect.Type{"retry": reflect.TypeFor[connector.Retry](), "otherwise": sagafile.StepType},
	},
}
