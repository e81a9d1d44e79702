package records

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"example.com/guard/model"
)

type encoder = func(http.Header, []byte) []byte

// charset encodes answers, and declares the label, which need not be true.
func charset(e encoding.Encoding, label string) encoder {
	return func(h http.Header, body []byte) []byte {
		if label != "" {
			h.Set("Content-Type", "application/json;charset="+label)
		}
		encoded, err := encoding.ReplaceUnsupported(e.NewEncoder()).Bytes(body)
		if err != nil {
			panic(err)
		}
		return encoded
	}
}

func gzipped(h http.Header, body []byte) []byte {
	h.Set("Content-Encoding", "gzip")
	var out bytes.Buffer
	z := gzip.NewWriter(&out)
	_, _ = z.Write(body) // into memory
	_ = z.Close()
	return out.Bytes()
}

var gbk = charset(simplifiedchinese.GBK, "GBK")

func TestValueIsRestoredFromItsDeclaredEncoding(t *testing.T) {
	type encoded struct {
		encode encoder
		name   string
	}
	each(t, map[string]encoded{
		"GBK": {gbk, "示例公司"},
		// The second byte of 表 is a backslash.
		"Shift_JIS":     {charset(japanese.ShiftJIS, `"shift_jis"`), "表示"},
		"ISO-8859-1":    {charset(charmap.ISO8859_1, "ISO-8859-1"), "Müller"},
		"UTF-16":        {charset(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "utf-16"), "示例公司"},
		"UTF-8 and BOM": {charset(unicode.UTF8BOM, "utf-8"), "示例公司"},
		"gzip":          {gzipped, "示例公司"},
		"GBK in gzip":   {func(h http.Header, body []byte) []byte { return gzipped(h, gbk(h, body)) }, "示例公司"},
	}, func(t *testing.T, c encoded) {
		w := start(t, traits{encode: c.encode})
		before := `{"a":"` + c.name + `"}`
		w.crm.add(rec, before)
		w.update("set", `{"a":"Example"}`)

		w.undo(task)

		w.crm.want(rec, before)
		w.wantUndone(task)
		w.wantVerified("set", true)
	})
}

func TestDamagedValueIsNeverWrittenBack(t *testing.T) {
	each(t, map[string]encoder{
		"no charset is declared": charset(simplifiedchinese.GBK, ""),
		"the charset is false":   charset(simplifiedchinese.GBK, "utf-8"),
		"the charset is unknown": charset(simplifiedchinese.GBK, "x-house-code"),
		"half a surrogate pair": func(_ http.Header, body []byte) []byte {
			return bytes.ReplaceAll(body, []byte("示"), []byte(`\ud83d`))
		},
	}, func(t *testing.T, encode encoder) {
		w := start(t, traits{encode: encode})
		w.crm.add(rec, `{"a":{"names":["示例公司"]}}`)
		w.update("set", `{"a":"Example"}`)

		w.undo(task)

		w.crm.want(rec, `{"a":"Example"}`)
		if h := w.wantHandoff("set", model.StateManual); offersUndo(h) {
			w.Owner.Resolve(h, reviewed(h))
			w.atRest(task)
		}
		w.crm.wantSent(patches, 1)
	})
}

func TestDamageInAnotherFieldHoldsNoUndoBack(t *testing.T) {
	w := start(t, traits{encode: charset(simplifiedchinese.GBK, "")})
	w.crm.add(rec, `{"a":1,"name":"示例公司"}`)
	w.update("set", `{"a":2}`)

	w.undo(task)

	w.crm.want(rec, `{"a":1,"name":"示例公司"}`)
	w.wantUndone(task)
}

func TestDamagedRecordIsNotCreatedAgain(t *testing.T) {
	w := start(t, traits{encode: charset(simplifiedchinese.GBK, "")})
	w.crm.add(rec, `{"a":1,"name":"示例公司"}`)
	w.Agent.Act("delete", deleting(task, rec))

	w.undo(task)

	w.crm.want(rec, gone)
	w.wantHandoff("delete", model.StateManual)
}

func TestCreateAnsweredInGzipSucceeds(t *testing.T) {
	w := start(t, traits{encode: gzipped}, keys{"defaults.lookup": "", "defaults.dedupe_window": "", remove + "accept_risk": "Replies are rarely lost."})

	w.begin("create", creating(task, `{"a":1}`))
	w.atRest(task)

	w.crm.want("N1", `{"a":1}`)
	equal(t, "the action", w.Owner.Action("create").State, model.StateSucceeded)
	w.undo(task)
	w.crm.want("N1", gone)
	w.wantUndone(task)
}

func TestBrokenGzipIsUnknown(t *testing.T) {
	cut := func(h http.Header, body []byte) []byte {
		whole := gzipped(h, body)
		return whole[:len(whole)/2]
	}
	w := start(t, traits{encode: cut}, keys{"retry.attempts": "2"})

	w.begin("create", creating(task, `{"a":1}`))
	w.atRest(task)

	w.crm.want("N1", `{"a":1}`)
	equal(t, "the action", w.Owner.Action("create").State, model.StateUnknown)
}
