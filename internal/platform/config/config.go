// Package config owns guard.yaml: its keys, their defaults and what makes them valid.
package config

import (
	"cmp"
	"log/slog"
	"time"

	"example.com/guard/internal/wire"
)

// Config is everything that guard.yaml sets. To build one in code, start from Default.
type Config struct {
	Listen string `yaml:"listen" env:"optional"`
	// PublicURL is where people reach the guard, with no slash at the end. It may be empty.
	PublicURL string `yaml:"public_url" env:"optional"`
	// DatabaseURL is empty for the embedded PostgreSQL.
	DatabaseURL         string `yaml:"database_url" env:"optional"`
	DatabaseConnections int    `yaml:"database_connections"`

	// DataKey and DataKeyFile are two ways to give one key. The paths are resolved as those of Connectors are.
	DataKey              string   `yaml:"data_key"`
	DataKeyFile          string   `yaml:"data_key_file"`
	PreviousDataKeys     []string `yaml:"previous_data_keys"`
	PreviousDataKeyFiles []string `yaml:"previous_data_key_files"`

	Lease                   time.Duration `yaml:"lease"`
	TaskDeadline            time.Duration `yaml:"task_deadline"`
	AnnounceTimeout         time.Duration `yaml:"announce_timeout"`
	MissingConnectorTimeout time.Duration `yaml:"missing_connector_timeout"`
	WatchUnknown            time.Duration `yaml:"watch_unknown"`
	ShutdownTimeout         time.Duration `yaml:"shutdown_timeout"`
	// Retention is how long concluded tasks are kept. Zero keeps them forever.
	Retention time.Duration `yaml:"retention"`

	// Connectors and Sagas are file paths, already resolved against the folder of guard.yaml.
	Connectors []string `yaml:"connectors"`
	Sagas      []string `yaml:"sagas"`

	Auth     Auth      `yaml:"auth"`
	Handoffs Handoffs  `yaml:"handoffs"`
	Limits   Limits    `yaml:"limits"`
	Webhooks []Webhook `yaml:"webhooks"`
	Console  Console   `yaml:"console"`
	Log      Log       `yaml:"log"`
	Tracing  Tracing   `yaml:"tracing"`
}

// Auth says which tokens count and how they name a caller.
type Auth struct {
	Issuer      string `yaml:"issuer"`
	Audience    string `yaml:"audience"`
	HS256Secret string `yaml:"hs256_secret" env:"optional"`
	JWKSURL     string `yaml:"jwks_url" env:"optional"`
	AdminGroup  string `yaml:"admin_group"`
	// Tenant, if set, is the only tenant, and that of every token which names none.
	Tenant       wire.Tenant   `yaml:"tenant"`
	Claims       Claims        `yaml:"claims"`
	GroupsMaxAge time.Duration `yaml:"groups_max_age"`
	// TemplateClaims are those that connectors see as `claims`.
	TemplateClaims []string `yaml:"template_claims"`
}

// Claims are the names of the claims that give an identity.
type Claims struct {
	Subject string `yaml:"subject"`
	Tenant  string `yaml:"tenant"`
	Groups  string `yaml:"groups"`
}

// Handoffs sets how owners are chased.
type Handoffs struct {
	CheckAfter  time.Duration `yaml:"check_after"`
	RemindEvery time.Duration `yaml:"remind_every"`
	// EscalateTo, if set, is told as well once EscalateAfter reminders have gone unanswered.
	EscalateTo       wire.Team `yaml:"escalate_to"`
	EscalateAfter    int       `yaml:"escalate_after"`
	AllowSelfResolve bool      `yaml:"allow_self_resolve"`
}

// Limits bound what callers may ask for.
type Limits struct {
	BodyBytes      int `yaml:"body_bytes"`
	JSONDepth      int `yaml:"json_depth"`
	IDBytes        int `yaml:"id_bytes"`
	ActionsPerTask int `yaml:"actions_per_task"`
	PageSize       int `yaml:"page_size"`
	// TenantRate is requests a second for each tenant on each replica. Zero turns the limit off.
	TenantRate float64 `yaml:"tenant_rate"`
	// TenantBurst is at least 1 in a loaded file that sets TenantRate.
	TenantBurst      int `yaml:"tenant_burst"`
	RequestsInFlight int `yaml:"requests_in_flight"`
	SendsPerSystem   int `yaml:"sends_per_system"`
	// Connections is zero for the default, which MaxConnections gives.
	Connections int `yaml:"connections"`
}

// ReservedRequests is how many requests a replica serves beyond RequestsInFlight, for callers who have few under way.
func (l Limits) ReservedRequests() int { return max(l.RequestsInFlight/2, 64) }

// MaxConnections is how many connections a replica keeps open. The default grows with RequestsInFlight.
func (l Limits) MaxConnections() int { return cmp.Or(l.Connections, max(4*l.RequestsInFlight, 8192)) }

// Console configures the web console.
type Console struct {
	SessionTTL time.Duration `yaml:"session_ttl"`
	OIDC       OIDC          `yaml:"oidc"`
}

// OIDC is the console's single sign-on. It is off when Issuer is empty.
type OIDC struct {
	Issuer       string       `yaml:"issuer"`
	ClientID     string       `yaml:"client_id"`
	ClientSecret string       `yaml:"client_secret"`
	Scopes       []string     `yaml:"scopes"`
	Claims       SignInClaims `yaml:"claims"`
}

// SignInClaims are the names of an ID token's claims, where they differ from an access token's.
type SignInClaims Claims

// Over returns the names for an ID token: its own, and else those for an access token.
func (own SignInClaims) Over(api Claims) Claims {
	return Claims{Subject: cmp.Or(own.Subject, api.Subject), Tenant: cmp.Or(own.Tenant, api.Tenant), Groups: cmp.Or(own.Groups, api.Groups)}
}

// LogFormat is how log lines are written.
type LogFormat string

// The log formats.
const (
	LogText LogFormat = "text"
	LogJSON LogFormat = "json"
)

// Log configures logging.
type Log struct {
	Level  slog.Level `yaml:"level"`
	Format LogFormat  `yaml:"format"`
}

// Tracing configures OpenTelemetry. It is off when Endpoint is empty.
type Tracing struct {
	Endpoint    string  `yaml:"endpoint" env:"optional"`
	SampleRatio float64 `yaml:"sample_ratio"`
}

// Default returns the value of every key that has one. Auth's issuer, audience and keys have none.
func Default() Config {
	return Config{
		Listen:                  "127.0.0.1:8080",
		DatabaseConnections:     20,
		Lease:                   30 * time.Second,
		TaskDeadline:            24 * time.Hour,
		AnnounceTimeout:         5 * time.Minute,
		MissingConnectorTimeout: 5 * time.Minute,
		WatchUnknown:            72 * time.Hour,
		ShutdownTimeout:         30 * time.Second,
		Auth: Auth{
			AdminGroup:   "guard-admins",
			Claims:       Claims{Subject: "sub", Tenant: "tenant", Groups: "groups"},
			GroupsMaxAge: 72 * time.Hour,
		},
		Handoffs: Handoffs{CheckAfter: 4 * time.Hour, RemindEvery: 4 * time.Hour, EscalateAfter: 2},
		Limits: Limits{
			BodyBytes: 1 << 20, JSONDepth: 64, IDBytes: 255, ActionsPerTask: 10_000, PageSize: 200,
			RequestsInFlight: 2048, SendsPerSystem: 64,
		},
		Console: Console{SessionTTL: 8 * time.Hour, OIDC: OIDC{Scopes: []string{"openid", "profile", "email"}}},
		Log:     Log{Level: slog.LevelInfo, Format: LogText},
		Tracing: Tracing{SampleRatio: 1},
	}
}
