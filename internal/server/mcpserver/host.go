package mcpserver

import (
	"cmp"
	"maps"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/admission"
)

// host is what the program that runs the model says, in headers and in `_meta`.
type host struct {
	// task is "" if the model names it.
	task string
	// tools are patterns, or nil for every tool.
	tools []string
	admission.Origin
}

// The keys in `_meta`.
const (
	taskKey       = "guard/task"
	metadataKey   = "guard/metadata"
	onBehalfOfKey = "guard/on_behalf_of"
)

func hostOf(header http.Header) (h host, err error) {
	if h.task, err = admission.Single(header, admission.TaskHeader); err != nil {
		return h, err
	}
	// An unset variable must not quietly leave the choice to the model.
	for _, name := range []string{admission.TaskHeader, admission.ToolsHeader} {
		if values := header.Values(name); values != nil && strings.Trim(strings.Join(values, ""), ", ") == "" {
			return h, refusal.New(refusal.Malformed, "invalid_parameter", "`%s` is empty.", name).In(name).Try("Give it a value, or leave it out.")
		}
	}
	for _, line := range header.Values(admission.ToolsHeader) {
		for _, pattern := range strings.FieldsFunc(line, func(r rune) bool { return r == ',' || r == ' ' }) {
			if strings.ContainsAny(pattern, `.?[]\/"`) {
				return h, refusal.New(refusal.Malformed, "invalid_parameter", "%.100q matches no tool's name.", pattern).
					In(admission.ToolsHeader).Try("List names such as crm_create_order, in which * stands for any text.")
			}
			h.tools = append(h.tools, pattern)
		}
	}
	h.Origin, err = admission.OriginOf(header)
	return h, err
}

// with adds what one message says. It cannot overrule a header.
func (h host) with(meta map[string]any) (host, error) {
	if err := cmp.Or(adopt(&h.task, meta, taskKey), adopt(&h.OnBehalfOf, meta, onBehalfOfKey)); err != nil || meta[metadataKey] == nil {
		return h, err
	}
	metadata, err := admission.Metadata(metadataKey, jsonvalue.Must(meta[metadataKey]))
	if err == nil {
		maps.Copy(metadata, h.Metadata)
		h.Metadata = metadata
	}
	return h, err
}

func adopt(value *string, meta map[string]any, key string) error {
	switch given, _ := meta[key].(string); {
	case meta[key] == nil:
	case given == "":
		return refusal.Field(key, "`%s` in `_meta` is empty or is not a string.", key)
	case *value != "" && *value != given:
		return refusal.Field(key, "`%s` in `_meta` differs from the request's header.", key)
	default:
		*value = given
	}
	return nil
}

func (h host) allows(name string) bool {
	return h.tools == nil || slices.ContainsFunc(h.tools, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // hostOf lets no malformed one through
		return matched
	})
}

// nameTask puts the host's task among a call's arguments.
func (h host) nameTask(arguments map[string]any) error {
	if given := arguments["task"]; given != nil && given != any(h.task) {
		return refusal.New(refusal.Invalid, "task_fixed", "Your task is %q, and you cannot name another.", h.task).
			In("task").Try("Nothing was done. Call again without `task`, or with that id if the tool needs one.")
	}
	arguments["task"] = h.task
	return nil
}

var asksForATask = regexp.MustCompile(`new task|another id|name a new`)

// advise adds to the advice about a task's id, which the model cannot follow if the host names the task.
func (h host) advise(next string) string {
	if h.task != "" && asksForATask.MatchString(next) {
		return next + " The program that runs you names the task, so stop and tell the user."
	}
	return next
}
