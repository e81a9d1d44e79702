package sealer_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestAnHonestHistoryPasses(t *testing.T) {
	w := start(t, guardtest.Options{})
	w.reported("awkward", "<a href=\"x\">é&\u2028\x00\\ 😀\ufffd")
	w.reported("large", strings.Repeat("larger than an outline ", 1000))
	w.AsIn("tenant-other", "other-admin", "guard-admins").PutGrant("other", "sub:x", model.ReachAny, "read", "*")
	w.work()

	events := query[int](w, `SELECT sum(json_array_length(body)) FROM events WHERE tenant = $1`, tenant)
	w.verifyBoth().exit(0, intact, fmt.Sprintf("Sealed %d events, 11 pieces of evidence, 2 decisions", events), "Not yet sealed 0 records", "Signed by "+w.publicKeys())
	w.guard("verify", "--tenant", "tenant-other").exits(0, "Sealed 1 events")
	w.guard("verify", "--tenant", "tenant-none").exits(1, `tenant "tenant-none" has no history`)
}

func TestTheGuardSealsByItselfAndWhenItStops(t *testing.T) {
	w := start(t, guardtest.Options{})
	w.reserve("first")
	guardtest.Eventually(t, "it is sealed", func() bool { return strings.Contains(w.verify().stdout, "1 pieces of evidence") })
	w.reserve("last")
	w.App.Stop()
	w.verifyBoth().exit(0, "2 pieces of evidence", "Not yet sealed 0 records")
}

func TestACommitThatEndsLateIsNotPassedOver(t *testing.T) {
	w := start(t, guardtest.Options{})
	w.seal()
	late := w.connect()
	_, err := late.Exec(t.Context(), `BEGIN; INSERT INTO events
SELECT tenant, pg_current_xact_id()::text::bigint + (SELECT shift FROM feed), 0, task, task_owner, systems, now(), body FROM events LIMIT 1`)
	must(t, err)
	w.kept("later")
	w.App.Stop()
	w.verifyBoth().exit(0, "Sealed 2 events, 0 pieces of evidence, 0 decisions", "are not proved")

	_, err = late.Exec(t.Context(), `COMMIT`)
	must(t, err)
	w.restart(firstKey)
	w.seal()
	w.verifyBoth().exit(0, "1 pieces of evidence, 1 decisions", "Not yet sealed 0 records")
}

func TestNothingIsProvedBeforeTheFirstBlock(t *testing.T) {
	w := prepare(t, guardtest.Options{})
	w.holdSealing()
	w.restart(firstKey)
	w.Grant()
	w.verifyBoth().exit(3, "Nothing of tenant tenant-demo is sealed yet, so its 2 records are not proved")
}

func TestReportedEvidenceMayGiveWayToTheSystems(t *testing.T) {
	w := start(t, guardtest.Options{})
	var release func()
	w.verified("task", func() {
		w.seal()
		release = w.holdSealing()
	})
	const provisional = `on the word of events that are not sealed yet. The first is the evidence of action "report-task"`
	w.verify().exits(0, provisional)
	w.verifyFile(w.export()).exits(3, provisional, "Export it again")
	release()
	w.seal()
	w.verifyBoth().exit(0, intact, "Not yet sealed 0 records")
}

func TestSealingWorksUnderTheServingRole(t *testing.T) {
	roles, inbox := guardtest.Permitted(t, time.Hour), newInbox(t)
	w := start(t, guardtest.Options{DatabaseURL: roles.Serving.URL, ConfigEdits: inbox.config("retention: 1h")})
	object := w.kept("task")
	w.seal()
	w.erase(object)
	w.seal()
	w.wantNoSalts("task")
	w.verifyBoth("--checkpoint", w.file(inbox.await("/checkpoints"))).exit(0, intact, "Not yet sealed 0 records")

	for _, sql := range []string{`DELETE FROM seals`, `TRUNCATE seals`, `UPDATE seals SET hash = ''`, `UPDATE seals SET leaves = ''`, `INSERT INTO released_history VALUES ('t', 1)`} {
		if _, err := w.db.Exec(t.Context(), sql); err == nil || !strings.Contains(err.Error(), "permission denied") {
			t.Errorf("%s: %v", sql, err)
		}
	}
}

func TestFiles(t *testing.T) {
	w := start(t, guardtest.Options{})
	w.kept("task")
	w.App.Stop()
	export, key := w.export(), w.publicKeys()
	lines := slices.Collect(strings.Lines(export))
	verify := func(text string, flags ...string) outcome {
		return offline(t, append([]string{"verify", w.file(text), "--public-key", key}, flags...)...)
	}

	clean := verify(export).exits(0, intact).stdout
	for name, text := range map[string]string{
		"a BOM":            "\ufeff" + export,
		"CRLF":             strings.ReplaceAll(export, "\n", "\r\n"),
		"all of them":      "\ufeff\r\n" + strings.ReplaceAll(export, "\n", "\r\n \t\r\n\r\n"),
		"no last line end": strings.TrimSpace(export),
		"spaces":           strings.ReplaceAll(export, `,"data":{`, `, "data": { `),
	} {
		if got := verify(text); got.code != 0 || got.stdout != clean {
			t.Errorf("with %s:\n%s%s", name, got.stdout, got.stderr)
		}
	}

	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + export)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	released := regexp.MustCompile(`,"sealed":true|\{"record":"seal".*\n|"seal":\d+,`).ReplaceAllString(export, "")
	for text, want := range map[string]string{
		"":                                     "the file is empty",
		"a,b\n1,2\n":                           "line 1: it is not a line of an export",
		string(wide):                           "it is not UTF-8 text",
		released:                               "the export has no seals",
		export + export:                        fmt.Sprintf("line %d: an export has one line of kind export", len(lines)+1),
		export + lines[1]:                      "it follows the export's last line",
		export[:len(export)-9]:                 fmt.Sprintf("line %d: it is not a line of an export, or was cut short", len(lines)),
		strings.Join(lines[1:], ""):            "line 1: an export has one line of kind export",
		strings.Join(lines[:len(lines)-1], ""): "it has no line of kind end",
		strings.Replace(export, `"format":1`, `"format":2`, 1): "does not begin an export of format 1",
		strings.Replace(export, lines[1], "", 1):               "other numbers of lines",
	} {
		verify(text).exits(1, want)
	}

	path := w.file(export)
	verify(export, "--tenant", "tenant-other").exits(1, `is an export of tenant "tenant-demo", not "tenant-other"`)
	verify(export, "--checkpoint", path).exits(1, "it has no history.checkpoint notice")
	verify(export, "--checkpoint", w.file("block 7")).exits(1, "it is not the body of a history.checkpoint webhook")
	verify(export, "--checkpoint", w.file(`{"type":"history.checkpoint","data":{"tenant":"tenant-demo"}}`)).exits(1, "lacks a block or a hash")
	verify(export, "--checkpoint", filepath.Join(w.Dir, "missing")).exits(1, "no such file")
	verify(export, "--accept", "abcd").exits(2, "64 hexadecimal digits")
	verify(export, "--unsigned").exits(2, "can't be used together")
	offline(t, "verify").exits(2, "give --tenant")
	offline(t, "verify", path).exits(2, "give --public-key")
	offline(t, "verify", path, "--public-key", "\ufeff"+key+"\r\n").exits(0, intact)
	offline(t, "verify", path, "--public-key", key[2:]).exits(1, "a public key is 64 hexadecimal digits")
	offline(t, "verify", w.Dir, "--public-key", key).exits(1, "is not a regular file")
	offline(t, "verify", path+"x", "--public-key", key).exits(1, "no such file")
	if said := offline(t, "verify", path, "--public-key", firstKey).exits(1, "a public key is"); strings.Contains(said.stderr, firstKey) {
		t.Errorf("the error repeats a data key: %s", said.stderr)
	}
}

// The file is never made again: it stands for the exports that customers have kept.
func TestAStoredExportStillVerifies(t *testing.T) {
	offline(t, "verify", "testdata/export-1.jsonl", "--public-key", "a467173316158bc340e199a204b0d9e1f0483f724ca93bf8f8dfb7f4a5c4a367").exits(0, intact,
		"Sealed 59 events, 6 pieces of evidence, 2 decisions Erased 7 records Retired 17 records Not yet sealed 0 records",
		"Hash 23cad380d3bdeae1f5671c96615d2db6bf82f2ac777d6bbed0a389fa9c4400b1")
}
