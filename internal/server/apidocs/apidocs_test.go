package apidocs_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"example.com/guard"
	"example.com/guard/internal/server/apidocs"
)

func page(t *testing.T, source string) string {
	t.Helper()
	w := httptest.NewRecorder()
	apidocs.Handler([]byte(source), func(_ http.ResponseWriter, _ *http.Request, err error) { t.Fatal(err) }).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/docs", nil))
	return w.Body.String()
}

func TestThePageHasEveryOperationAndLoadsNothing(t *testing.T) {
	html := page(t, string(guard.OpenAPI))
	doc, err := openapi3.NewLoader().LoadFromData(guard.OpenAPI)
	if err != nil {
		t.Fatal(err)
	}
	for path, item := range doc.Paths.Map() {
		for method, op := range item.Operations() {
			if !strings.Contains(html, `<section id="`+op.OperationID+`">`) {
				t.Errorf("%s %s is missing", method, path)
			}
		}
	}
	for _, link := range regexp.MustCompile(`(?:href|src)="([^"]*)"`).FindAllStringSubmatch(html, -1) {
		if id, inPage := strings.CutPrefix(link[1], "#"); link[1] != "openapi.yaml" && (!inPage || strings.Count(html, ` id="`+id+`"`) != 1) {
			t.Errorf("the link %s leads nowhere on the page", link[1])
		}
	}
}

func TestADescriptionStaysText(t *testing.T) {
	html := page(t, strings.Replace(string(guard.OpenAPI), "Guard takes back", "<i>`<b>`", 1))
	if !strings.Contains(html, "&lt;i&gt;<code>&lt;b&gt;</code>") {
		t.Error("the description's markup was not escaped")
	}
}
