package conditional_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/wire"
)

func TestFixedCredentials(t *testing.T) {
	for auth, want := range map[string]string{
		"bearer: s3cret-one":                          "Bearer s3cret-one",
		"basic: { username: u, password: s3cret-pw }": "Basic dTpzM2NyZXQtcHc=",
		"headers: { x-key: s3cret-key }":              "s3cret-key",
		"query: { sig: 's3cret+/ &' }":                "sig=s3cret%2B%2F%20%26",
	} {
		r := serve(t, "auth: { "+auth+" }", func(w http.ResponseWriter, req *http.Request) {
			got := req.Header.Get("Authorization") + req.Header.Get("X-Key") + req.URL.RawQuery
			if got != want {
				t.Errorf("%s sent %q", auth, got)
			}
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, "refused ", got)
		})
		if o := r.send(wire.Denied); o.StaleCredential || !strings.HasSuffix(string(o.Receipt.Body), ` [redacted]"`) && !strings.HasSuffix(string(o.Receipt.Body), `=[redacted]"`) {
			t.Errorf("%s gave %s", auth, jsonvalue.Must(o))
		}
	}
}

func TestOnlyTheSignatureOfASASIsScrubbed(t *testing.T) {
	r := serve(t, "auth: { sas: '?sv=2019-02-02&sig=s3cret%2Bsig%3D' }", func(w http.ResponseWriter, req *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, req.FormValue("sv"), " ", req.FormValue("sig"))
	})
	if got := string(r.send(wire.Denied).Receipt.Body); got != `"2019-02-02 [redacted]"` {
		t.Errorf("the receipt holds %s", got)
	}
}

func TestOAuth2(t *testing.T) {
	var issued, oldest, writes atomic.Int32
	var down atomic.Bool
	r := serve(t, "auth: { oauth2: { token_url: 'URL/token', client_id: id, client_secret: s3cret-client, scopes: [a, b], params: { audience: x } } }",
		func(w http.ResponseWriter, req *http.Request) {
			if req.URL.Path == "/token" {
				if _, secret, _ := req.BasicAuth(); down.Load() || secret != "s3cret-client" || req.FormValue("scope")+req.FormValue("audience") != "a bx" {
					http.Error(w, "no: "+secret, http.StatusBadRequest)
					return
				}
				w.Header().Set("Content-Type", "application/json")
				fmt.Fprintf(w, `{"access_token":"s3cret-%d","expires_in":3600}`, issued.Add(1))
				return
			}
			if req.Method == http.MethodPost {
				writes.Add(1)
			}
			if req.Header.Get("Authorization") < fmt.Sprint("Bearer s3cret-", oldest.Load()) {
				w.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprintf(w, `{"you":%q}`, req.Header.Get("Authorization"))
		})
	var all sync.WaitGroup
	for range 10 {
		all.Go(func() { r.send(wire.Applied) })
	}
	all.Wait()
	if issued.Load() != 1 {
		t.Fatalf("ten writes fetched %d tokens", issued.Load())
	}

	oldest.Store(2)
	if o := r.send(wire.Denied); !o.StaleCredential || writes.Load() != 11 || strings.Contains(string(o.Receipt.Body), "s3cret") {
		t.Errorf("after %d writes: %s", writes.Load(), jsonvalue.Must(o))
	}
	r.send(wire.Applied)

	oldest.Store(3)
	r.expect(r.Read(t.Context(), r.op, vars), wire.Applied)
	oldest.Store(9)
	r.expect(r.Read(t.Context(), r.op, vars), wire.Denied)
	if issued.Load() != 4 {
		t.Errorf("%d tokens were fetched; each read may fetch one", issued.Load())
	}

	down.Store(true)
	if o := r.send(wire.Retry); writes.Load() != 12 || !strings.Contains(o.Reason, "400") || strings.Contains(o.Reason, "s3cret") {
		t.Errorf("after %d writes: %s", writes.Load(), o.Reason)
	}
}

func TestATokenFileIsReread(t *testing.T) {
	path := writeFile(t, "token", "old\n")
	r := serve(t, "auth: { token_file: '"+path+"', token_header: X-Token }", func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("X-Token") != "new" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	if o := r.send(wire.Denied); !o.StaleCredential {
		t.Error("the token is not marked stale")
	}
	for _, step := range []struct {
		content string
		want    wire.Outcome
	}{{"\ufeffnew\r\n", wire.Applied}, {"", wire.Retry}} {
		if err := os.WriteFile(path, []byte(step.content), 0o600); err != nil {
			t.Fatal(err)
		}
		r.send(step.want)
	}
}

func TestCSRF(t *testing.T) {
	var session, fetches atomic.Int32
	var forbidden atomic.Bool
	r := serve(t, "auth: { csrf: { path: /service/ } }", func(w http.ResponseWriter, req *http.Request) {
		token := fmt.Sprint("token-", session.Load())
		cookie, _ := req.Cookie("SESSION")
		switch {
		case req.URL.Path == "/service/" && req.Header.Get("X-CSRF-Token") == "fetch":
			fetches.Add(1)
			w.Header().Set("X-CSRF-Token", token)
			http.SetCookie(w, &http.Cookie{Name: "SESSION", Value: "of-" + token, Path: "/", HttpOnly: true})
		case forbidden.Load():
			w.WriteHeader(http.StatusForbidden)
		case req.Header.Get("X-CSRF-Token") != token || cookie == nil || cookie.Value != "of-"+token:
			w.Header().Set("X-CSRF-Token", "Required")
			w.WriteHeader(http.StatusForbidden)
		}
	})
	r.send(wire.Applied)
	r.send(wire.Applied)
	session.Add(1)
	if o := r.send(wire.Denied); !o.StaleCredential {
		t.Error("an expired session is not marked stale")
	}
	r.send(wire.Applied)
	forbidden.Store(true)
	if o := r.send(wire.Denied); o.StaleCredential || fetches.Load() != 2 {
		t.Errorf("a plain 403 gave %+v after %d fetches", o, fetches.Load())
	}
}

func TestPrivateCAAndClientCertificate(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		if req.ProtoMajor != 1 {
			t.Errorf("spoke %s", req.Proto)
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.EnableHTTP2 = true
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert, NextProtos: []string{"h2", "http/1.1"}}
	server.StartTLS()
	t.Cleanup(server.Close)
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	certFile := writeFile(t, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	keyFile := writeFile(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	base := "base_url: " + server.URL + "\n"
	connect(t, nil, base).send(wire.Retry)
	connect(t, nil, base+fmt.Sprintf("tls: { ca_file: '%s', cert_file: '%[1]s', key_file: '%s' }", certFile, keyFile)).send(wire.Applied)
}
