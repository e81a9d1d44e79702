//go:build external

package realsystems

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/realservers"
	"example.com/guard/model"
)

func TestExternalMCPFilesystem(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := withModel(serve(t, "mcp-filesystem", map[string]string{"FILES_SERVER": realservers.MCPServer(t, "filesystem"), "FILES_DIR": dir}))
	for name, test := range map[string]func(*testing.T, folder){
		"an owner undoes an overwrite":     anOwnerUndoesAnOverwrite,
		"every text comes back exactly":    everyTextComesBackExactly,
		"an edit after the review stands":  aFileEditedAfterTheReviewStands,
		"a new file is set aside":          aNewFileIsSetAside,
		"what is refused is not written":   whatIsRefusedIsNotWritten,
		"an owner undoes an edit and more": anOwnerUndoesAnEditAndAnOverwrite,
	} {
		t.Run(name, func(t *testing.T) {
			f := folder{s, dir}
			f.t = t
			test(t, f)
		})
	}
}

type folder struct {
	scripted
	dir string
}

func (f folder) put(name, text string) {
	f.t.Helper()
	if err := os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o600); err != nil {
		f.t.Fatal(err)
	}
}

func (f folder) holds(name, want string) {
	f.t.Helper()
	if got, err := os.ReadFile(filepath.Join(f.dir, name)); err != nil || string(got) != want {
		f.t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func (f folder) lacks(name string) {
	f.t.Helper()
	if _, err := os.Stat(filepath.Join(f.dir, name)); err == nil {
		f.t.Errorf("%s exists", name)
	}
}

func (f folder) overwrite(task, name, text string) string {
	f.t.Helper()
	return f.write(task, "files_write_file", arguments{"path": name, "content": text}, model.StateSucceeded)
}

func anOwnerUndoesAnOverwrite(t *testing.T, f folder) {
	f.put("plan.md", "Ship on Monday.\n")
	f.call("files_list_directory", arguments{"path": "."}, "plan.md")
	f.call("files_read_file", arguments{"path": "plan.md"}, `Ship on Monday.\n`)
	f.call("files_get_file", arguments{"id": "plan.md"}, `Ship on Monday.\n`)
	action := f.overwrite("plan", "plan.md", "Never ship.")

	h := f.handedOff("plan", action)
	f.holds("plan.md", "Never ship.")
	if len(h.Diff) == 0 || h.Diff[0].Changed || string(h.Diff[0].Before) != `"Ship on Monday.\n"` || shown(h, "content") != `"Never ship."` {
		t.Errorf("the owner sees %s", jsonvalue.Must(h.Diff))
	}
	if len(h.Compensations) != 1 || h.Compensations[0].Warning == "" {
		t.Errorf("the owner is not told that the server checks nothing: %+v", h.Compensations)
	}

	equal(t, "verified", verified(f.ownersUndo(h, action, model.StateSucceeded)), true)
	f.holds("plan.md", "Ship on Monday.\n")
	f.awaitTask("plan", model.TaskStateCompensated)
}

func everyTextComesBackExactly(t *testing.T, f folder) {
	for name, c := range map[string]struct{ before, written string }{
		"windows":   {"\ufeffa\r\n\tb \u2028😀\r\n\r\n", "a\nb"},
		"json":      {"{ \"a\": 1.10 }\n", `{"a":1.1}`},
		"number":    {"2.50", "2.5"},
		"space":     {"a \n", "a"},
		"case":      {"Yes", "yes"},
		"empty":     {"", "full"},
		"emptied":   {"full", ""},
		"templates": {"${HOME} {{ input }} <&>", "x"},
		"error":     {"ENOENT: no such file", "x"},
	} {
		f.put(name, c.before)
		action := f.overwrite(name, name, c.written)
		f.holds(name, c.written)
		equal(t, name+" verified", verified(f.ownersUndo(f.handedOff(name, action), action, model.StateSucceeded)), true)
		f.holds(name, c.before)
	}
}

func aFileEditedAfterTheReviewStands(_ *testing.T, f folder) {
	for name, c := range map[string]struct{ written, edited string }{"edited": {"a", "b"}, "newline": {"a", "a\n"}, "digits": {"1.1", "1.10"}} {
		f.put(name, "first")
		action := f.overwrite(name, name, c.written)
		h := f.handedOff(name, action)
		f.put(name, c.edited)
		f.ownersUndo(h, action, model.StateConflict)
		f.holds(name, c.edited)
	}
}

func anOwnerUndoesAnEditAndAnOverwrite(t *testing.T, f folder) {
	f.put("list", "one\r\ntwo\r\n")
	edit := f.write("list", "files_edit_file", arguments{"path": "list", "changes": []arguments{{"oldText": "two", "newText": "three"}}}, model.StateSucceeded)
	overwrite := f.overwrite("list", "list", "none")

	f.ownersUndo(f.handedOff("list", overwrite), overwrite, model.StateSucceeded)
	f.holds("list", "one\nthree\n")
	f.Owner.Do(http.MethodPost, "/v1/handoffs/"+f.handoffOf("list", edit).ID+"/refresh", nil)
	guardtest.Eventually(t, "the new read", func() bool { return shown(f.handoffOf("list", edit), "content") != `"none"` })
	equal(t, "verified", verified(f.ownersUndo(f.handoffOf("list", edit), edit, model.StateSucceeded)), true)
	f.holds("list", "one\r\ntwo\r\n")
}

func aNewFileIsSetAside(t *testing.T, f folder) {
	action := f.write("new", "files_create_file", arguments{"path": "new.txt", "content": "draft"}, model.StateSucceeded)
	f.holds("new.txt", "draft")

	equal(t, "verified", verified(f.ownersUndo(f.handedOff("new", action), action, model.StateSucceeded)), true)

	f.lacks("new.txt")
	aside, _ := filepath.Glob(filepath.Join(f.dir, "new.txt.undone-*"))
	if len(aside) != 1 {
		t.Fatalf("set aside are %q", aside)
	}
	f.holds(filepath.Base(aside[0]), "draft")
}

func whatIsRefusedIsNotWritten(_ *testing.T, f folder) {
	f.put("taken", "theirs")
	f.put("image", "\x89PNG\x00")
	f.write("taken", "files_create_file", arguments{"path": "taken", "content": "x"}, model.StateFailed, "body: the file exists; use write_file.")
	f.write("missing", "files_write_file", arguments{"path": "missing", "content": "x"}, model.StateFailed, "use create_file")
	f.write("image", "files_write_file", arguments{"path": "image", "content": "x"}, model.StateFailed, "not UTF-8")
	f.write("folder", "files_create_file", arguments{"path": "no/folder", "content": "x"}, model.StateFailed)
	f.write("passage", "files_edit_file", arguments{"path": "taken", "changes": []arguments{{"oldText": "ours", "newText": "x"}}}, model.StateFailed, "read the file again")
	f.call("files_write_file", arguments{"task": "spelling", "input": arguments{"path": "./taken", "content": "x"}}, `"error"`, "input.path")
	f.holds("taken", "theirs")
	f.holds("image", "\x89PNG\x00")
	f.lacks("missing")
	f.lacks("no")
}
