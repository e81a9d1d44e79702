package config

import (
	"slices"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// Webhook is one target of notifications. An empty filter lets everything through, except checkpoints.
type Webhook struct {
	// Name identifies the target's queue, so that waiting deliveries survive a change of URL.
	Name string `yaml:"name"`
	URL  string `yaml:"url"`
	// Secret is a Standard Webhooks secret: base64, optionally after "whsec_".
	Secret  string        `yaml:"secret"`
	Tenants []wire.Tenant `yaml:"tenants"`
	Teams   []wire.Team   `yaml:"teams"`
	Events  []string      `yaml:"events"`
	// Template is a JSON body whose strings may hold {{ }}. In code, fill it with yamlfile.Parse.
	Template *yamlfile.Node `yaml:"template"`
	// Escape, Timeout and Attempts take their defaults when zero.
	Escape   Escape        `yaml:"escape"`
	Timeout  time.Duration `yaml:"timeout"`
	Attempts int           `yaml:"attempts"`
}

// Defaults and bounds of a Webhook.
const (
	DefaultWebhookTimeout  = 15 * time.Second
	MaxWebhookTimeout      = time.Minute
	DefaultWebhookAttempts = 20
	maxWebhookAttempts     = 50
)

// Escape names the markup that a webhook's receiver would otherwise find in users' text.
type Escape string

// The escapes.
const (
	EscapeNone  Escape = "none"
	EscapeSlack Escape = "slack"
	EscapeWeCom Escape = "wecom"
)

// CheckpointEvent goes only to a webhook that lists it.
const CheckpointEvent = "history.checkpoint"

var webhookEvents = []string{"handoff.opened", "handoff.overdue", "handoff.closed", "task.concluded", "subject.suspended", CheckpointEvent}

// Wants reports that the webhook's tenants and events let an event through.
func (w Webhook) Wants(tenant wire.Tenant, event string) bool {
	return (len(w.Tenants) == 0 || slices.Contains(w.Tenants, tenant)) && (len(w.Events) == 0 && event != CheckpointEvent || slices.Contains(w.Events, event))
}

// TemplateNames are what a webhook's template may use. Each is text, and empty where it does not apply.
var TemplateNames = []string{
	"event", "timestamp", "link", "tenant", "task", "state", "summary",
	"handoff", "kind", "owner", "reason", "next_check_at", "escalated_to", "subject",
}

// Body compiles the template. It is nil if there is none.
func (w Webhook) Body() (*expr.Document, error) {
	if w.Template == nil {
		return nil, nil
	}
	if w.Template.Kind != yamlfile.Map {
		return nil, w.Template.Errorf(`write the JSON body as a map, such as { text: "{{ summary }} {{ link }}" }`)
	}
	return expr.NewEnv(TemplateNames...).Document(w.Template)
}

func (c *checker) webhooks(hooks []Webhook) {
	for i, hook := range hooks {
		key := "webhooks." + strconv.Itoa(i) + "."
		c.require(hook.URL != "", key+"url", "url is needed: where notifications are posted")
		c.webURL(key+"url", hook.URL)
		c.require(hook.Name == "" || !slices.ContainsFunc(hooks[:i], func(w Webhook) bool { return w.Name == hook.Name }),
			key+"name", "another webhook has this name; choose a new one")
		// Chat hooks check no signature: their URL is the secret.
		if hook.Secret != "" || hook.Template == nil {
			_, err := standardwebhooks.NewWebhook(hook.Secret)
			c.require(err == nil, key+"secret", "secret must be whsec_ and then base64; make one with: echo whsec_$(openssl rand -base64 32)")
		}
		for j, event := range hook.Events {
			c.require(slices.Contains(webhookEvents, event), key+"events."+strconv.Itoa(j),
				"unknown event; %s", yamlfile.Suggest(event, webhookEvents))
		}
		c.require(len(hook.Teams) == 0 || !slices.Contains(hook.Events, CheckpointEvent), key+"teams", "%s belongs to no team; give it a webhook without teams", CheckpointEvent)
		for _, filter := range []string{"tenants", "teams", "events"} {
			list := c.node(key + filter)
			c.require(list.Kind != yamlfile.List || len(list.Items) > 0, key+filter, "is empty; list some, or leave the key out to match all")
		}
		c.require(slices.Contains([]Escape{"", EscapeNone, EscapeSlack, EscapeWeCom}, hook.Escape), key+"escape", "use slack, wecom or none")
		c.require(hook.Timeout <= MaxWebhookTimeout, key+"timeout", "must be at most %s", MaxWebhookTimeout)
		c.require(0 <= hook.Attempts && hook.Attempts <= maxWebhookAttempts, key+"attempts", "must be between 1 and %d", maxWebhookAttempts)
		if _, err := hook.Body(); err != nil {
			c.errs = append(c.errs, err)
		}
	}
}
