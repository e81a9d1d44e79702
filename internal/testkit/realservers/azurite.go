package realservers

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const account = "guard"

// Tables is a running Azurite with an empty table, Reservations.
type Tables struct {
	// Origin is the server. URL adds the account's name.
	Origin, URL string
	// SAS is the query that authorises every request.
	SAS url.Values
}

// Azurite starts Microsoft's emulator of Azure Tables.
func Azurite(t testing.TB) *Tables {
	t.Helper()
	program, key := cached(t, "azurite.sh", "azurite/node_modules/.bin/azurite-table"), []byte(rand.Text())
	origin := start(t, func(dir, port string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "node", program,
			"--tableHost", "127.0.0.1", "--tablePort", port, "--location", dir, "--disableTelemetry", "--silent")
		cmd.Env = append(os.Environ(), "AZURITE_ACCOUNTS="+account+":"+base64.StdEncoding.EncodeToString(key))
		return cmd
	})
	tables := &Tables{Origin: origin, URL: origin + "/" + account, SAS: accountSAS(key)}
	tables.Do(t, http.MethodPost, "/Tables", `{"TableName":"Reservations"}`).Must(t)
	return tables
}

func accountSAS(key []byte) url.Values {
	const permissions, services, resources, expiry, version = "rwdlacu", "t", "sco", "2100-01-01T00:00:00Z", "2019-02-02"
	mac := hmac.New(sha256.New, key)
	// The empty lines are the start, the addresses and the protocol.
	mac.Write([]byte(strings.Join([]string{account, permissions, services, resources, "", expiry, "", "", version, ""}, "\n")))
	return url.Values{
		"sp": {permissions}, "ss": {services}, "srt": {resources}, "se": {expiry}, "sv": {version},
		"sig": {base64.StdEncoding.EncodeToString(mac.Sum(nil))},
	}
}

// Env holds the variables of the azure-tables template.
func (a *Tables) Env() map[string]string {
	return map[string]string{"AZURE_TABLES_URL": a.URL, "AZURE_TABLES_SAS": a.SAS.Encode()}
}

// Do makes a signed JSON request for a path under the account.
func (a *Tables) Do(t testing.TB, method, path, body string, headers ...string) Answer {
	t.Helper()
	usual := []string{"Accept", "application/json;odata=nometadata", "Content-Type", "application/json"}
	return Do(t, method, a.URL+path+"?"+a.SAS.Encode(), body, append(usual, headers...)...)
}

// Entity is the path of a reservation that the template made.
func Entity(rowKey string) string {
	return "/Reservations(PartitionKey='reservations',RowKey='" + rowKey + "')"
}
