package webhook

import (
	"encoding/json"
	"errors"
	"net/url"
	"strings"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/jsonvalue"
)

// payload is a task.Notice. Its data passes through unread, so a newer replica's fields survive.
type payload struct {
	Type      string                     `json:"type"`
	Timestamp string                     `json:"timestamp"`
	Data      map[string]json.RawMessage `json:"data"`
}

// escapes keep an agent's task id or reason from becoming a mention or a disguised link.
var escapes = map[config.Escape]*strings.Replacer{
	config.EscapeSlack: strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;"),
	// The full-width forms look similar but are not markup.
	config.EscapeWeCom: strings.NewReplacer("<", "＜", ">", "＞", "[", "［", "]", "］"),
}

func (p payload) text(name string) (s string) {
	_ = json.Unmarshal(p.Data[name], &s) // What is absent is empty.
	return s
}

func (p payload) link(publicURL string) string {
	if publicURL == "" || p.Type == config.CheckpointEvent {
		return ""
	}
	console := strings.TrimRight(publicURL, "/") + "/console/"
	if handoff := p.text("handoff"); handoff != "" {
		return console + "handoffs/" + url.PathEscape(handoff)
	}
	if subject := p.text("subject"); subject != "" {
		return console + "agents/" + url.PathEscape(subject)
	}
	return console + "tasks/" + url.PathEscape(p.text("task"))
}

// render returns the request body for a stored notice.
func (t *target) render(notice, publicURL string) ([]byte, error) {
	var p payload
	if json.Unmarshal([]byte(notice), &p) != nil || p.Data == nil {
		return nil, errors.New("the stored notice cannot be read")
	}
	link := p.link(publicURL)
	if t.body == nil {
		if link != "" {
			p.Data["link"] = jsonvalue.Must(link)
		}
		return json.Marshal(p)
	}
	values := expr.Values{}
	for _, name := range config.TemplateNames {
		text := p.text(name)
		if escape := escapes[t.Escape]; escape != nil {
			text = escape.Replace(text)
		}
		values[name] = text
	}
	values["event"], values["timestamp"], values["link"] = p.Type, p.Timestamp, link
	return t.body.Render(values)
}
