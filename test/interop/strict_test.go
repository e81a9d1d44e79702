//go:build external

package interop_test

import (
	"encoding/json"
	"strings"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
)

func TestExternalEveryToolPassesOpenAIsStrictConversion(t *testing.T) {
	t.Parallel()
	w := start(t, guardtest.Options{Connectors: []string{guardtest.AwkwardConnector}, Env: map[string]string{"CRM_URL": "http://127.0.0.1:1"}})
	for _, task := range []string{"", "T-1"} {
		var schemas map[string]json.RawMessage
		if err := json.Unmarshal([]byte(run(t, w, w.URL, []string{node, "node/strict.js"}, "TASK="+task)), &schemas); err != nil {
			t.Fatal(err)
		}
		for name := range strings.FieldsSeq("inventory_amend crm_update_order crm_ping crm_label crm_get_order start_saga undo_action complete_task") {
			if schemas[name] == nil {
				t.Errorf("%s was not converted", name)
			}
		}
	}
}
