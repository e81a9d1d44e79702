package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/saga/sagafile"
	"example.com/guard/internal/service"
	"example.com/guard/model"
)

var sagaSchema, taskResultSchema = schemaOf[sagaArguments](), schemaOf[taskResult]()

func describeSagas(c service.Catalogue) *mcp.Tool {
	about := []string{"Run a fixed series of writes as a task of its own, which takes no other write. If a step fails, the earlier ones are undone or go to a person. The sagas:"}
	var names []string
	var inputs []json.RawMessage
	for _, saga := range c.Sagas {
		line := strings.TrimSpace(fmt.Sprintf("- %s: %s", saga.Name, saga.Description))
		if saga.InputSchema != nil {
			line += " Input schema: " + string(saga.InputSchema)
		}
		about, names, inputs = append(about, line), append(names, saga.Name), append(inputs, saga.InputSchema)
	}
	return &mcp.Tool{
		Name: "start_saga", Title: "Start a saga", Description: strings.Join(about, "\n"), Annotations: writes(true),
		InputSchema: edit(withInput(sagaSchema, inputs...), jsonvalue.Must(names), "properties", "saga", "enum"), OutputSchema: taskResultSchema,
	}
}

func startSaga(ctx context.Context, h *requestHandler, in sagaArguments) (result, error) {
	if err := checkNoMarker(in.Input, h.catalogue.Systems...); err != nil {
		return nil, err
	}
	var schema json.RawMessage
	if i := slices.IndexFunc(h.catalogue.Sagas, func(saga *sagafile.Definition) bool { return saga.Name == in.Saga }); i >= 0 {
		schema = h.catalogue.Sagas[i].InputSchema
	}
	given, err := in.Input.without(schema)
	if err != nil {
		return nil, err
	}
	before, err := h.Service.StandingOf(ctx, h.caller, in.Task)
	if err != nil {
		return nil, err
	}
	request := model.SagaRequest{Saga: in.Saga, Task: in.Task, Input: given, Metadata: h.host.Metadata, OnBehalfOf: h.host.OnBehalfOf}
	out, err := h.Service.RunSaga(ctx, h.request(in.RequestID, "saga", in.Task), request)
	if r := refusal.As(err); r != nil && r.Code == "key_reused" && in.RequestID == "" {
		return nil, refusal.New(refusal.Conflict, "task_exists", "Task %q already ran a saga with other arguments. Nothing new was started.", in.Task).
			In("task").Try("Call get_task to see what it did. Only if you mean a second run, name a new task.")
	}
	return h.showAfter(before, out), err
}
