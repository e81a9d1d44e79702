package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"example.com/guard/model"
)

func TestAListNamesTheTasksThatItLeavesOut(t *testing.T) {
	t.Parallel()
	pages := map[string]string{
		"":  `{"items": [], "next_cursor": "2", "unreadable": ["T-1"]}`,
		"2": `{"items": [], "next_cursor": null, "unreadable": ["T-2", "T-1"]}`,
	}
	guard := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, pages[r.URL.Query().Get("cursor")])
	}))
	defer guard.Close()
	env := variables{"GUARD_URL": guard.URL, "GUARD_TOKEN": "token"}

	run(t, env, "handoff", "list").exits(0, "Task T-1 is left out")
	if got := decoded[model.TaskList](run(t, env, "task", "list", "--all", "--json").exits(0)).Unreadable; !slices.Equal(got, []string{"T-1", "T-2"}) {
		t.Errorf("the unreadable tasks are %q", got)
	}
}
