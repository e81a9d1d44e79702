package sagas

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestTheExampleInTheDocs(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../../docs/sagas.md")
	must(t, err)
	block := func(language string) string {
		_, rest, _ := strings.Cut(string(page), "```"+language+"\n")
		text, _, _ := strings.Cut(rest, "```")
		return text
	}
	r := open(t, setup{sagas: []string{block("yaml")}})
	_, body, _ := strings.Cut(block("http"), "\n\n")
	guardtest.Read[model.Task](r.Agent.Post("/v1/sagas", "start-O-1", body), http.StatusCreated)
	r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...)
}
