package realservers

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
)

// The login that .ci/install.d/tryton.sh gives the database.
const trytonUser, trytonPassword = "admin", "erp-password"

// ERP is a running Tryton with parties, sales and one company.
type ERP struct {
	// Origin is the server, and URL its database.
	Origin, URL string
	// company is the id in each call's context, as JSON.
	company string
}

// Tryton starts the ERP on its own copy of the prepared SQLite database.
func Tryton(t testing.TB) *ERP {
	t.Helper()
	home := filepath.Dir(cached(t, "tryton.sh", "tryton/installed-by.sh"))
	origin := start(t, func(dir, port string) *exec.Cmd {
		copyFile(t, filepath.Join(home, "erp.sqlite"), filepath.Join(dir, "erp.sqlite"), 0o600)
		cmd := exec.CommandContext(t.Context(), "/usr/bin/python3", filepath.Join(home, "usr/bin/trytond"), "-d", "erp")
		cmd.Env = append(os.Environ(), "PYTHONPATH="+filepath.Join(home, "usr/lib/python3/dist-packages"),
			"TRYTOND_WEB__LISTEN=127.0.0.1:"+port, "TRYTOND_WEB__ROOT="+filepath.Join(dir, "www"),
			"TRYTOND_DATABASE__URI=sqlite://", "TRYTOND_DATABASE__PATH="+dir,
			"TRYTOND_PASSWORD__PASSLIB="+filepath.Join(home, "passlib.ini"))
		return cmd
	})
	erp := &ERP{Origin: origin, URL: origin + "/erp", company: "null"}
	currency := erp.Create(t, "currency.currency", `{"name":"Euro","code":"EUR","symbol":"€"}`)
	party := erp.Create(t, "party.party", `{"name":"The seller"}`)
	company := erp.Create(t, "company.company", fmt.Sprintf(`{"party":%d,"currency":%d}`, party, currency))
	erp.Write(t, "res.user", 1, fmt.Sprintf(`{"companies":[["add",[%d]]],"company":%[1]d}`, company))
	erp.company = strconv.Itoa(company)
	return erp
}

// Env holds the variables of the tryton template, but for the accepted risk.
func (e *ERP) Env() map[string]string {
	return map[string]string{"TRYTON_URL": e.URL, "TRYTON_USER": trytonUser, "TRYTON_PASSWORD": trytonPassword}
}

// Create makes a record from its values in JSON, and returns its id.
func (e *ERP) Create(t testing.TB, model, values string) int {
	t.Helper()
	return call[[]int](t, e, model+".create", "["+values+"]")[0]
}

// Write changes a record without a condition.
func (e *ERP) Write(t testing.TB, model string, id int, values string) {
	t.Helper()
	call[any](t, e, model+".write", fmt.Sprintf("[%d],%s", id, values))
}

// Find returns the id and the named fields of each record whose field has the value.
func (e *ERP) Find(t testing.TB, model, field string, value any, fields ...string) []map[string]any {
	t.Helper()
	params, err := json.Marshal([]any{[][]any{{field, "=", value}}, 0, nil, nil, append(fields, "id")})
	if err != nil {
		t.Fatal(err)
	}
	return call[[]map[string]any](t, e, model+".search_read", string(params[1:len(params)-1]))
}

// call runs a model's method. params is JSON without the outer brackets and the context.
func call[T any](t testing.TB, e *ERP, method, params string) T {
	t.Helper()
	login := "Basic " + base64.StdEncoding.EncodeToString([]byte(trytonUser+":"+trytonPassword))
	body := fmt.Sprintf(`{"id":0,"method":"model.%s","params":[%s,{"active_test":false,"company":%s}]}`, method, params, e.company)
	answer := Do(t, http.MethodPost, e.URL+"/", body, "Authorization", login, "Content-Type", "application/json").Must(t)
	var reply struct {
		Result T   `json:"result"`
		Error  any `json:"error"`
	}
	if err := json.Unmarshal([]byte(answer.Body), &reply); err != nil || reply.Error != nil {
		t.Fatalf("%s answered %s", method, answer.Body)
	}
	return reply.Result
}
