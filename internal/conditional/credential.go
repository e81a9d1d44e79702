package conditional

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"example.com/guard/internal/wire"
)

// credential is what one request carries beyond the connector's fixed secrets. Either part may be nil.
type credential struct {
	token, session *fetchedToken
}

func (t *httpTransport) credential(ctx context.Context, write bool) (c credential, err error) {
	auth := t.system.Auth
	switch {
	case auth.OAuth2 != nil:
		c.token, err = t.token.get(ctx, t.fetchToken)
	case auth.TokenFile != "":
		c.token, err = t.readToken()
	}
	if err != nil {
		return c, t.notSent("The guard could not get a token for %s: %s.", t.system.Name, describeError(err))
	}
	if auth.CSRF != nil && write {
		c.session, err = t.session.get(ctx, func(ctx context.Context) (*fetchedToken, error) { return t.fetchSession(ctx, c) })
		if err != nil {
			return c, t.notSent("The guard could not get a CSRF token for %s: %s.", t.system.Name, describeError(err))
		}
	}
	return c, nil
}

// authorize must run last, so that nothing in a request can replace the connector's credential.
func (t *httpTransport) authorize(r *http.Request, c credential) {
	auth := t.system.Auth
	for name, value := range auth.Headers {
		r.Header.Set(name, value)
	}
	switch {
	case auth.Bearer != "":
		r.Header.Set("Authorization", "Bearer "+auth.Bearer)
	case auth.Basic != nil:
		r.SetBasicAuth(auth.Basic.Username, auth.Basic.Password)
	case auth.TokenHeader != "":
		r.Header.Set(auth.TokenHeader, c.token.value)
	case c.token != nil:
		r.Header.Set("Authorization", "Bearer "+c.token.value)
	}
	if c.session != nil {
		r.Header.Set(auth.CSRF.Header, c.session.value)
		for _, cookie := range c.session.cookies {
			r.AddCookie(cookie)
		}
	}
}

// dropIfRefused drops the cached token or CSRF session that the response refused. It reports whether a later request
// can use a new one.
func (t *httpTransport) dropIfRefused(c credential, response wire.Response) bool {
	switch {
	case response.Status == http.StatusUnauthorized:
		t.token.drop(c.token)
	case response.Status != http.StatusForbidden || c.session == nil:
		return false
	case !strings.EqualFold(response.Header.Get(t.system.Auth.CSRF.Header), "required"):
		return false
	}
	t.session.drop(c.session)
	return c.token != nil || c.session != nil
}

// readToken reads the file for every request: that costs microseconds, and a rotation is never missed.
func (t *httpTransport) readToken() (*fetchedToken, error) {
	content, err := os.ReadFile(t.system.Auth.TokenFile)
	if err != nil {
		return nil, err
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
	if token == "" || strings.ContainsAny(token, "\r\n\x00") {
		return nil, errors.New("its token_file must hold one line of text")
	}
	t.secrets.add(token)
	return &fetchedToken{value: token}, nil
}

// renewEarly is the margin before expiry at which a token is renewed, so that it does not expire in transit.
const renewEarly = time.Minute

func (t *httpTransport) fetchToken(ctx context.Context) (*fetchedToken, error) {
	o := t.system.Auth.OAuth2
	config := clientcredentials.Config{
		ClientID: o.ClientID, ClientSecret: o.ClientSecret, TokenURL: o.TokenURL, Scopes: o.Scopes,
		EndpointParams: url.Values{}, AuthStyle: oauth2.AuthStyleInHeader,
	}
	if o.ClientAuth == "body" {
		config.AuthStyle = oauth2.AuthStyleInParams
	}
	for name, value := range o.Params {
		config.EndpointParams.Set(name, value)
	}
	client := &http.Client{Transport: t.connections, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // its own text repeats the whole body
		return nil, fmt.Errorf("the token server answered %d %s", refusal.Response.StatusCode, refusal.ErrorCode)
	}
	if err != nil {
		return nil, err
	}
	t.secrets.add(token.AccessToken)
	fresh := &fetchedToken{value: token.AccessToken}
	if !token.Expiry.IsZero() {
		fresh.expires = token.Expiry.Add(-min(renewEarly, time.Until(token.Expiry)/4))
	}
	return fresh, nil
}

func (t *httpTransport) fetchSession(ctx context.Context, c credential) (*fetchedToken, error) {
	csrf := t.system.Auth.CSRF
	response, err := t.roundTrip(ctx, wire.Request{Method: http.MethodGet, Path: csrf.Path, Header: map[string]string{csrf.Header: "fetch"}}, c)
	if err != nil {
		return nil, err
	}
	t.dropIfRefused(c, response)
	token := response.Header.Get(csrf.Header)
	if token == "" || strings.EqualFold(token, "required") {
		return nil, fmt.Errorf("the fetch was answered %d with no %s header", response.Status, csrf.Header)
	}
	fresh := &fetchedToken{value: token, cookies: (&http.Response{Header: response.Header}).Cookies()}
	t.secrets.add(token)
	for _, cookie := range fresh.cookies {
		if len(cookie.Value) >= shortestSessionID {
			t.secrets.add(cookie.Value)
		}
	}
	return fresh, nil
}

// shortestSessionID tells a cookie that is a secret from one that holds a setting, such as sap-client=100.
const shortestSessionID = 16
