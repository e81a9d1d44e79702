package admission

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/access/jwt"
	"example.com/guard/internal/platform/config"
)

func TestLargeBodiesCountAgainstTheLimitUntilAnswered(t *testing.T) {
	cfg := config.Default()
	cfg.Auth.Issuer, cfg.Auth.Audience, cfg.Auth.HS256Secret = "i", "a", "s"
	verifier, err := jwt.New(t.Context(), cfg.Auth)
	if err != nil {
		t.Fatal(err)
	}
	token, err := jwt.Sign(cfg.Auth, access.Identity{Tenant: "t", Subject: "s"}, time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	g, large := New(verifier, cfg.Limits, slog.New(slog.DiscardHandler)), cfg.Limits.BodyBytes

	for _, chunked := range []bool{false, true} {
		// post runs meanwhile after the body was read and before the answer.
		post := func(size int, meanwhile func()) *httptest.ResponseRecorder {
			w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", strings.NewReader(strings.Repeat("x", size)))
			if r.Header.Set("Authorization", "Bearer "+token); chunked {
				r.ContentLength = -1
			}
			g.Admit(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if _, err := g.Body(w, r); err != nil {
					g.Fail(w, r, err)
					return
				}
				meanwhile()
			})).ServeHTTP(w, r)
			return w
		}
		var fill func(left int)
		fill = func(left int) {
			if left > 0 {
				if w := post(large, func() { fill(left - 1) }); w.Code != http.StatusOK {
					t.Errorf("chunked %v: with room for %d more, got %d", chunked, left, w.Code)
				}
				return
			}
			if w := post(large, func() {}); w.Code != http.StatusServiceUnavailable || w.Header().Get("Retry-After") == "" {
				t.Errorf("chunked %v: one too many got %d", chunked, w.Code)
			}
			if w := post(smallBody, func() {}); w.Code != http.StatusOK {
				t.Errorf("chunked %v: a small body got %d", chunked, w.Code)
			}
		}
		fill(bodiesInFlight)
		fill(bodiesInFlight) // all reserved bytes were released
	}
}
