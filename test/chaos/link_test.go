package chaos_test

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"
)

// toxic is the members of Toxiproxy's JSON for one, without its name.
type toxic string

const (
	cut toxic = `"type": "reset_peer", "stream": "upstream"`
	// The request gets through, its answer is dropped, and the connection is closed in the end.
	dropReplies toxic = `"type": "timeout", "stream": "downstream"`
)

// link is a Toxiproxy on loopback in front of one server.
type link struct {
	t     *testing.T
	proxy *toxiproxy.Proxy
	// url is the server's, by way of the proxy.
	url string
}

func newLink(t *testing.T, server string) *link {
	u, err := url.Parse(server)
	must(t, err)
	proxy := toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), u.Scheme, "127.0.0.1:0", u.Host)
	must(t, proxy.Start())
	t.Cleanup(proxy.Stop)
	u.Host = proxy.Listen
	return &link{t, proxy, u.String()}
}

// apply applies a toxic until mend is called. Those of different names may overlap.
func (l *link) apply(name string, toxic toxic) (mend func()) {
	if _, err := l.proxy.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"name": %q, %s}`, name, toxic))); err != nil {
		l.t.Error(err)
	}
	return func() {
		if err := l.proxy.Toxics.RemoveToxic(context.Background(), name); err != nil {
			l.t.Error(err)
		}
	}
}
