package webhook

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/wire"
)

// target is a webhook with its defaults filled in.
type target struct {
	config.Webhook
	// queue is the River queue's name. It is a digest, so that the database never stores the target's URL. Waiting
	// deliveries are stored under it, so it must be derived the same way in every release.
	queue  string
	signer *standardwebhooks.Webhook // nil without a secret
	body   *expr.Document            // nil without a template
	// chat is set for what may be a chat service, and feishu for a bot of Feishu or Lark, on any host.
	chat, feishu bool
}

// escapeByHost lists the chat services that are known by their host.
var escapeByHost = map[string]config.Escape{
	"hooks.slack.com":     config.EscapeSlack,
	"qyapi.weixin.qq.com": config.EscapeWeCom,
	"oapi.dingtalk.com":   config.EscapeWeCom,
	"open.feishu.cn":      config.EscapeWeCom,
	"open.larksuite.com":  config.EscapeWeCom,
}

func newTargets(hooks []config.Webhook) ([]*target, error) {
	var targets []*target
	seen := map[string]int{}
	for i, hook := range hooks {
		// Several unnamed targets may share a URL and differ in filters or template.
		key := cmp.Or(hook.Name, hook.URL)
		digest := sha256.Sum256(fmt.Append(nil, seen[key], ":", key))
		seen[key]++
		t := &target{Webhook: hook, queue: fmt.Sprintf("webhook_%x", digest[:8])}
		t.Name = cmp.Or(hook.Name, fmt.Sprintf("webhooks[%d]", i))
		address, err := url.Parse(hook.URL)
		if err != nil || address.Host == "" {
			return nil, fmt.Errorf("%s: the url is not valid", t.Name)
		}
		t.Escape = cmp.Or(hook.Escape, escapeByHost[address.Hostname()], config.EscapeNone)
		t.chat = hook.Template != nil || escapeByHost[address.Hostname()] != ""
		t.feishu = strings.HasPrefix(address.Path, "/open-apis/")
		t.Timeout = cmp.Or(hook.Timeout, config.DefaultWebhookTimeout)
		t.Attempts = cmp.Or(hook.Attempts, config.DefaultWebhookAttempts)
		if hook.Secret != "" {
			if t.signer, err = standardwebhooks.NewWebhook(hook.Secret); err != nil {
				return nil, fmt.Errorf("%s: the secret is not whsec_ and then base64", t.Name)
			}
		}
		if t.body, err = hook.Body(); err != nil {
			return nil, err
		}
		targets = append(targets, t)
	}
	return targets, nil
}

func (t *target) matches(n notice) bool {
	return t.Wants(n.Tenant, n.Type) &&
		(len(t.Teams) == 0 || slices.ContainsFunc(n.Teams, func(team wire.Team) bool { return slices.Contains(t.Teams, team) }))
}
