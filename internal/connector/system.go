package connector

import (
	"crypto/tls"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

const (
	defaultTimeout     = 10 * time.Second
	defaultMaxReply    = 4 << 20
	defaultReadLag     = 5 * time.Second
	defaultJobDeadline = 24 * time.Hour
	largestReply       = 1 << 30
	cachedContracts    = 256
)

var defaultRetry = Retry{Attempts: 8, FirstDelay: 500 * time.Millisecond, MaxDelay: 30 * time.Second}

var defaultBreaker = Breaker{Failures: 5, HandoffAfter: 10 * time.Minute}

// System is one loaded connector.
type System struct {
	Name    wire.SystemName
	Tenants []wire.Tenant
	Owner   wire.Team
	// FirstTenant is the least of Tenants. With Name it tells the connector from every other.
	FirstTenant wire.Tenant
	// File is the path that it was loaded from.
	File    string
	Timeout time.Duration
	Retry   Retry
	Breaker Breaker
	// Actions are in file order.
	Actions []*Action
	// Reads are what the proxy passes through.
	Reads []*Read
	// Gets and NamedReads are the reads that are tools.
	Gets       []*Get
	NamedReads []*NamedRead
	claims     []claimUse

	// Exactly one of BaseURL, which has no trailing slash, NATS and MCP is set.
	BaseURL string
	NATS    *NATS
	MCP     *MCP
	Auth    Auth
	// TLS is nil where the host's own roots will do.
	TLS *tls.Config
	// Headers go with every request that does not set them itself.
	Headers       map[string]string
	Limits        Limits
	MaxReplyBytes int64
	WeakETags     bool
	// ReadLag is how long after a write a read may still show the record as it was.
	ReadLag time.Duration
	// ComparesRecords is set when some undo compares fields or parts, and so needs to know what earlier undos left.
	ComparesRecords bool

	redact  [][]string
	expired *expr.Expr
	carried map[variable]bool
	// env and contracts serve to compile the contracts of earlier versions of the connector.
	env       yamlfile.Env
	contracts *lru.Cache[string, *Operation]
}

// Serves reports whether the tenant may use the system.
func (s *System) Serves(tenant wire.Tenant) bool { return slices.Contains(s.Tenants, tenant) }

func (c *compiler) compile(env yamlfile.Env) *System {
	f, root := c.file, c.root
	c.system = &System{
		Name: f.System, Tenants: f.Tenants, Owner: f.Owner, File: root.File, Timeout: f.Timeout, Retry: f.Retry, Breaker: f.CircuitBreaker,
		Limits: f.Limits, MaxReplyBytes: f.MaxReplyBytes, WeakETags: f.WeakETags, ReadLag: f.ReadLag, env: env,
	}
	c.system.contracts, _ = lru.New[string, *Operation](cachedContracts) // it fails only for a size below 1
	if c.need(f.System != "", root, "system", "name the system, as in system: crm") {
		c.name(root.At("system"), string(f.System))
	}
	if c.need(len(f.Tenants) > 0, root, "tenants", "list the tenants that may use this system") {
		c.system.FirstTenant = slices.Min(f.Tenants)
	}
	for i, tenant := range f.Tenants {
		c.check(tenant != "" && tenant != "*" && slices.Index(f.Tenants, tenant) == i, root.At("tenants"), "list each tenant once, by its name")
	}
	c.need(f.Owner != "", root, "owner", "name the team that gets this system's handoffs")
	c.transport()
	c.checkTimeoutAndRetry(root, f.Timeout, f.Retry)
	c.check(min(f.Limits.Rate, float64(f.Limits.Burst), float64(f.Limits.Concurrency)) >= 0, root.At("limits"),
		"a limit cannot be negative; leave it out for no limit")
	c.check(f.CircuitBreaker.Failures >= 0, root.At("circuit_breaker", "failures"), "give the number of writes that must fail in a row, or 0 for no circuit breaker")
	c.check(f.MaxReplyBytes > 0 && f.MaxReplyBytes <= largestReply, root.At("max_reply_bytes"), "give a size from 1 to %d bytes", largestReply)
	for _, field := range f.Redact {
		path := strings.Split(field, ".")
		c.check(!slices.Contains(path, ""), root.At("redact"), "list field names, such as iban or card.number")
		c.system.redact = append(c.system.redact, path)
	}
	objects := map[string]*Object{}
	for _, n := range root.Get("objects").Members() {
		objects[n.Key] = c.object(n, f.Objects[n.Key])
	}
	c.checkPartsKept(root.Get("objects"), objects)
	// The draft for an MCP server that only reads offers nothing until a person has enabled its reads.
	c.need(len(f.Actions) > 0 || len(c.entities.Members()) > 0 || len(f.Reads) > 0 || f.MCP != nil, root, "actions", "describe at least one write, or list `entities` or `reads`")
	for _, n := range root.Get("actions").Members() {
		c.system.Actions = append(c.system.Actions, c.action(n, objects))
	}
	judgeVersions(c.system.Actions)
	c.reads(root.At("reads"), f.Reads)
	c.gets(objects)
	c.system.carried = map[variable]bool{}
	for _, v := range c.carried {
		c.system.carried[v] = true
	}
	return c.system
}

func (c *compiler) transport() {
	f, root := c.file, c.root
	c.system.Headers = c.fixedHeaders(root.Get("headers"), f.Headers, false)
	switch {
	case f.MCP != nil:
		c.mcp(root.At("mcp"), f.MCP)
	case f.NATS != nil:
		c.onlySecrets("this is for HTTP systems; remove it, or remove the nats block", "base_url", "tls")
		c.need(f.NATS.URL != "", root.At("nats"), "url", "give the broker's address, such as nats://localhost:4222")
		f.NATS.CredentialsFile = c.path(f.NATS.CredentialsFile)
		c.system.NATS = f.NATS
	default:
		if c.need(f.BaseURL != "", root, "base_url", "give the address of the system's API, or a nats or mcp block") {
			c.check(isWebURL(f.BaseURL) && !strings.Contains(f.BaseURL, "?"), root.At("base_url"),
				"expected an address such as https://crm.example/api, with no password, query or fragment; credentials go under auth")
		}
		c.system.BaseURL = strings.TrimRight(f.BaseURL, "/")
		c.system.Auth, c.system.TLS = c.auth(root.At("auth"), f.Auth), c.tls(root.At("tls"), f.TLS)
	}
}

// onlySecrets compiles `auth` for a system that is not reached over HTTP. It refuses the rest of it, and the keys.
func (c *compiler) onlySecrets(remedy string, keys ...string) {
	c.without(c.root, remedy, keys...)
	auth := c.root.Get("auth")
	for _, n := range auth.Members() {
		c.check(n.Key == "secrets", n, "%s", remedy)
	}
	c.system.Auth.Secrets = c.secrets(auth.Get("secrets"), c.file.Auth.Secrets)
}

func isWebURL(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil && !strings.ContainsAny(address, "# ")
}

func (c *compiler) checkTimeoutAndRetry(at *yamlfile.Node, timeout time.Duration, retry Retry) {
	c.check(timeout > 0 && timeout <= time.Hour, at.At("timeout"), "a timeout must be more than zero and at most 1h, such as 10s")
	c.check(retry.Attempts >= 1, at.At("retry", "attempts"), "there must be at least 1 attempt")
	c.check(retry.FirstDelay > 0 && retry.FirstDelay <= retry.MaxDelay, at.At("retry"),
		"first_delay (%s) must be more than zero and no longer than max_delay (%s)", retry.FirstDelay, retry.MaxDelay)
}

// path resolves a file's name against the connector's own folder.
func (c *compiler) path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(c.root.File), name)
}
