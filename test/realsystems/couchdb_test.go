//go:build external

package realsystems

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/internal/testkit/realservers"
	"example.com/guard/model"
)

func TestExternalCouchDB(t *testing.T) {
	t.Parallel()
	server := realservers.CouchDB(t, "orders")
	for name, test := range map[string]func(*testing.T, couch){
		"a task's create, update and delete are undone": aTaskOfDocumentsIsUndone,
		"what an update only left out comes back":       whatWasLeftOutComesBack,
		"a person's edit stands":                        anEditedDocumentStands,
		"a person's new document under the id stands":   aDocumentMadeAgainStands,
		"a lost attachment is named":                    aLostAttachmentIsNamed,
		"documents are found, read and changed":         documentsAreFoundReadAndChanged,
		"a session that has ended is renewed":           anEndedSessionIsRenewed,
	} {
		t.Run(name, func(t *testing.T) { test(t, couch{serve(t, "couchdb", server.Env()), server}) })
	}
	t.Run("a connector that keeps less", func(t *testing.T) {
		const path = "path: /orders # the database"
		onlyWrittenFieldsAreStored(t, couch{serve(t, "couchdb", server.Env(), path, path+"\n    keep: []"), server})
	})
}

type couch struct {
	guard
	server *realservers.Couch
}

// stored returns a document without its id and revision, or "gone".
func (g couch) stored(id string) (document, revision string) {
	g.t.Helper()
	answer := g.server.Do(g.t, http.MethodGet, "/orders/"+id, "")
	if answer.Status == http.StatusNotFound {
		return "gone", ""
	}
	var fields map[string]any
	if err := json.Unmarshal([]byte(answer.Must(g.t).Body), &fields); err != nil {
		g.t.Fatal(err)
	}
	revision = fmt.Sprint(fields["_rev"])
	delete(fields, "_id")
	delete(fields, "_rev")
	text, err := json.Marshal(fields)
	if err != nil {
		g.t.Fatal(err)
	}
	return string(text), revision
}

// save is a person's write. The document's keys must be sorted, for want.
func (g couch) save(id, document string) {
	g.t.Helper()
	path := "/orders/" + id
	if _, revision := g.stored(id); revision != "" {
		path += "?rev=" + revision
	}
	g.server.Do(g.t, http.MethodPut, path, document).Must(g.t)
}

func (g couch) want(id, document string) {
	g.t.Helper()
	got, _ := g.stored(id)
	equal(g.t, "the document "+id, got, document)
}

func aTaskOfDocumentsIsUndone(t *testing.T, g couch) {
	const edited, deleted = `{"address":{"city":"Bern"},"note":"Call first","quantity":1,"unlisted":true}`, `{"quantity":4,"unlisted":[1,2]}`
	g.save("edited", edited)
	g.save("deleted", deleted)
	made := g.act("T", "create", "couchdb.create_order", `{"fields":{"customer":"示例公司","quantity":2}}`).Evidence.Object
	g.act("T", "amend", "couchdb.update_order", `{"id":%q,"fields":{"quantity":3}}`, made)
	g.act("T", "update", "couchdb.update_order", `{"id":"edited","fields":{"customer":"Added","note":null,"address":{"city":"Thun"}}}`)
	g.act("T", "change", "couchdb.update_order", `{"id":"deleted","fields":{"quantity":5}}`)
	g.act("T", "delete", "couchdb.delete_order", `{"id":"deleted"}`)
	g.want("edited", `{"address":{"city":"Thun"},"customer":"Added","quantity":1,"unlisted":true}`)
	g.want("deleted", "gone")

	g.undoTask("T", model.TaskStateCompensated)

	g.want(made, "gone")
	g.want("edited", edited)
	g.want("deleted", deleted)
	equal(t, "verified", verified(g.intentOf("T", "update")) && verified(g.intentOf("T", "delete")), true)
}

// CouchDB's answer shows no field, so only the request tells what these took away.
func whatWasLeftOutComesBack(_ *testing.T, g couch) {
	const document = `{"address":{"city":"Bern","zip":"3000"},"note":"Call first"}`
	for id, fields := range map[string]string{
		"field": `{"note":null}`, "member": `{"address":{"city":"Bern"}}`, "member-and-new-field": `{"address":{"city":"Bern"},"quantity":2}`,
	} {
		g.save(id, document)
		g.act(id, id, "couchdb.update_order", `{"id":%q,"fields":%s}`, id, fields)

		g.undo(id, model.StateSucceeded)

		g.want(id, document)
	}
}

func onlyWrittenFieldsAreStored(t *testing.T, g couch) {
	const document = `{"address":{"city":"Private city"},"customer":"Private customer","paid":false,"quantity":%d}`
	for _, id := range []string{"less", "less-edited"} {
		g.save(id, fmt.Sprintf(document, 1))
		g.act(id, id, "couchdb.update_order", `{"id":%q,"fields":{"quantity":2}}`, id)
		g.want(id, fmt.Sprintf(document, 2))
	}
	g.act("less", "less-note", "couchdb.update_order", `{"id":"less","fields":{"note":"Call first"}}`)
	edited := strings.Replace(fmt.Sprintf(document, 2), "city\"}", "town\"}", 1)
	g.save("less-edited", edited)

	g.undoTask("less", model.TaskStateCompensated)
	g.undo("less-edited", model.StateConflict)

	g.want("less", fmt.Sprintf(document, 1))
	g.want("less-edited", edited)
	rows := fmt.Sprint(pgtest.Rows(t, g.Config.DatabaseURL))
	for value, want := range map[string]bool{"Call first": true, "Private c": false, "Private town": false} {
		equal(t, "the database holds "+value, pgtest.Holds(rows, value), want)
	}
}

func anEditedDocumentStands(_ *testing.T, g couch) {
	g.save("theirs", `{"quantity":1}`)
	g.act("T", "update", "couchdb.update_order", `{"id":"theirs","fields":{"quantity":2}}`)
	g.save("theirs", `{"note":"Checked","quantity":2}`)

	g.undo("update", model.StateConflict)

	g.want("theirs", `{"note":"Checked","quantity":2}`)
}

func aDocumentMadeAgainStands(t *testing.T, g couch) {
	id := g.act("T", "make", "couchdb.create_order", `{"fields":{"quantity":2}}`).Evidence.Object
	_, revision := g.stored(id)
	g.server.Do(t, http.MethodDelete, "/orders/"+id+"?rev="+revision, "").Must(t)
	g.save(id, `{"quantity":2}`)

	g.undo("make", model.StateConflict)

	g.want(id, `{"quantity":2}`)
}

func aLostAttachmentIsNamed(t *testing.T, g couch) {
	g.save("attached", `{"quantity":1,"_attachments":{"note.txt":{"content_type":"text/plain","data":"SGk="}}}`)
	g.act("T-1", "update", "couchdb.update_order", `{"id":"attached","fields":{"quantity":2}}`)
	g.undo("update", model.StateSucceeded)
	equal(t, "the attachment after an update", g.server.Do(t, http.MethodGet, "/orders/attached/note.txt", "").Body, "Hi")
	g.act("T-2", "delete", "couchdb.delete_order", `{"id":"attached"}`)

	intent := g.undo("delete", model.StateIncomplete)

	g.want("attached", `{"quantity":1}`)
	if len(intent.Unrestored) == 0 || !strings.HasPrefix(intent.Unrestored[0], "_attachments") {
		t.Errorf("unrestored is %v", intent.Unrestored)
	}
}

func anEndedSessionIsRenewed(t *testing.T, g couch) {
	g.act("T", "before", "couchdb.create_order", `{"fields":{"quantity":1}}`)
	g.server.Do(t, http.MethodPut, "/_node/_local/_config/chttpd_auth/secret", `"ends-every-session"`).Must(t)

	action := g.act("T", "after", "couchdb.create_order", `{"fields":{"quantity":2}}`)

	g.want(action.Evidence.Object, `{"quantity":2}`)
	equal(t, "the attempts, of which the first is refused", len(action.Attempts), 2)
}
