package conditional

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/wire"
)

// toolResult is read from the server's own bytes, since the SDK's type rounds numbers.
type toolResult struct {
	Content []struct {
		Type string `json:"type"`
		Text string `json:"text"`
	} `json:"content"`
	Structured json.RawMessage `json:"structuredContent"`
	IsError    bool            `json:"isError"`
	ResultType string          `json:"resultType"`
}

// toolAnswer returns the answer to a tool call as a connector's expressions see it.
func toolAnswer(answer *jsonrpc.Response) wire.Response {
	if failure, ok := errors.AsType[*jsonrpc.Error](answer.Error); ok {
		status := connector.ToolProtocolError
		// No other code proves that the tool did not run. Servers give "invalid params" also for a result that breaks
		// the tool's own output schema.
		if failure.Code == jsonrpc.CodeMethodNotFound {
			status = connector.ToolNotCalled
		}
		return wire.Response{Status: status, Body: jsonvalue.Must(failure), Text: &failure.Message}
	}
	var result toolResult
	err := json.Unmarshal(answer.Result, &result)
	structured := result.Structured != nil && string(result.Structured) != "null"
	switch {
	case err == nil && result.ResultType != "" && result.ResultType != "complete":
		return wire.Response{Status: connector.ToolProtocolError, Body: []byte("the tool did not finish: it asks for more than the call gave")}
	case err != nil, result.Content == nil && !structured && !result.IsError:
		return wire.Response{Status: connector.ToolProtocolError, Body: []byte("the answer is not a tool's result")}
	}
	var texts []string
	for _, block := range result.Content {
		if block.Type == "text" {
			texts = append(texts, block.Text)
		}
	}
	text := strings.Join(texts, "\n")
	response := wire.Response{Status: http.StatusOK, Body: []byte(text)}
	if structured {
		response.Body, response.Text = result.Structured, &text
	}
	if result.IsError {
		response.Status = connector.ToolFailed
	}
	return response
}
