package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/server/mcpserver/toolschema"
	"example.com/guard/internal/service"
)

type tool struct {
	name     string
	offered  func(service.Catalogue) bool
	describe func(service.Catalogue) *mcp.Tool
	run      runner
	// inTask is set if its argument `task` is the one that a host may name.
	inTask bool
}

type runner func(context.Context, *requestHandler, json.RawMessage) (result, error)

// tools returns those that the caller may know of.
func tools(c service.Catalogue) []tool { return slices.Concat(actionTools(c), readTools(c), taskTools) }

// offer returns a tool as it is listed.
func (h *requestHandler) offer(t tool, c service.Catalogue) *mcp.Tool {
	listed := *t.describe(c)
	schema := jsonvalue.Must(listed.InputSchema)
	if t.inTask && h.host.task != "" {
		schema = withoutTask(schema)
	}
	if !h.host.allows("undo_task") && !h.host.allows("undo_action") {
		listed.Description = strings.Replace(listed.Description, withUndoTools, "", 1)
	}
	listed.InputSchema = toolschema.Parse(schema).Offer()
	return &listed
}

// withoutTask takes out the arguments that a host's task makes needless.
func withoutTask(schema json.RawMessage) json.RawMessage {
	var root struct {
		Required   []string
		Properties struct{ Step json.RawMessage }
	}
	_ = json.Unmarshal(schema, &root) // it is this package's own
	schema = edit(schema, jsonvalue.Must(slices.DeleteFunc(root.Required, func(name string) bool { return name == "task" })), "required")
	if root.Properties.Step != nil {
		schema = edit(schema, jsonvalue.Must("Only to make an identical write a second time: a new name for it."), "properties", "step", "description")
	}
	return edit(edit(schema, nil, "properties", "task"), nil, "properties", "request_id")
}

// withInput returns a tool's schema in which `input` is an object that fits one of some connectors' or sagas' schemas.
func withInput(schema json.RawMessage, inputs ...json.RawMessage) json.RawMessage {
	var branches []json.RawMessage
	for _, in := range inputs {
		if !bytes.HasPrefix(in, []byte("{")) {
			in = json.RawMessage(`{"type":"object"}`)
		}
		branches = append(branches, edit(in, json.RawMessage(`"input"`), "$id")) // so that # stays its own root
	}
	return edit(schema, jsonvalue.Must(branches), "properties", "input", "anyOf")
}

// schemaOf describes one of this package's types.
func schemaOf[T any]() json.RawMessage {
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[input]():                      {Type: "object"},
		reflect.TypeFor[map[string]json.RawMessage](): {Type: "object"},
		reflect.TypeFor[time.Time]():                  {Type: "string"},
	}})
	if err != nil {
		panic(err)
	}
	dropNulls(schema)
	return jsonvalue.Must(schema)
}

// dropNulls leaves each value one type. No result holds a null, and in arguments it stands for an omitted one.
func dropNulls(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if len(schema.Types) > 0 {
		schema.Type, schema.Types = schema.Types[len(schema.Types)-1], nil
	}
	dropNulls(schema.Items)
	for _, property := range schema.Properties {
		dropNulls(property)
	}
}

// edit returns a JSON object with the member at the path replaced, or removed if the value is nil.
func edit(object, value json.RawMessage, path ...string) json.RawMessage {
	var members map[string]json.RawMessage
	if len(path) == 0 || json.Unmarshal(object, &members) != nil {
		return value
	}
	if members[path[0]] = edit(members[path[0]], value, path[1:]...); members[path[0]] == nil {
		delete(members, path[0])
	}
	return jsonvalue.Must(members)
}

func writes(destructive bool) *mcp.ToolAnnotations {
	return &mcp.ToolAnnotations{IdempotentHint: true, DestructiveHint: &destructive, OpenWorldHint: new(false)}
}

func reads() *mcp.ToolAnnotations {
	return &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
}
