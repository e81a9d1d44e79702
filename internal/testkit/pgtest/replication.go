package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/platform/embeddedpg"
)

// Node is a private server that takes part in streaming replication, and keeps its address whatever its role. A
// failover that loses work is:
//
//	standby.CatchUp()
//	standby.Lag()
//	// commits that the standby misses
//	primary.Kill()
//	standby.Promote()
//	primary.Follow(standby) // for the next one
type Node struct {
	*embeddedpg.Server
	t   testing.TB
	dir string
	// primary is the node that this one follows, if any.
	primary *Node
}

// Primary is [Server] for a test that needs standbys.
func Primary(t testing.TB) *Node {
	t.Helper()
	n := &Node{t: t}
	n.Server = private(t, func(ctx context.Context, dir string) (*embeddedpg.Server, error) {
		n.dir = dir
		return embeddedpg.Start(ctx, dir)
	})
	return n
}

// Standby starts a read-only copy of the node, which follows it asynchronously.
func (n *Node) Standby() *Node {
	n.t.Helper()
	standby := &Node{t: n.t, primary: n}
	standby.Server = private(n.t, func(ctx context.Context, dir string) (*embeddedpg.Server, error) {
		standby.dir = dir
		if err := errors.Join(copyFile(filepath.Join(n.dir, passwordFile), filepath.Join(dir, passwordFile)), standby.copyPrimary(ctx)); err != nil {
			return nil, err
		}
		return embeddedpg.Start(ctx, dir)
	})
	return standby
}

// Follow discards the node's data and makes it a standby of primary, which must descend from the same [Primary].
func (n *Node) Follow(primary *Node) {
	n.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	n.Kill()
	n.primary = primary
	n.must(os.RemoveAll(filepath.Join(n.dir, clusterDir)))
	n.must(n.copyPrimary(ctx))
	n.must(n.Restart(ctx))
}

// CatchUp ends any lag, and waits until the standby shows all that its primary had committed at the call.
func (n *Node) CatchUp() {
	n.t.Helper()
	if n.primary == nil {
		n.t.Fatal("pgtest: only a standby can catch up")
	}
	n.streamFrom(n.primary.conninfo())
	var flushed string
	n.primary.session(func(ctx context.Context, conn *pgx.Conn) error {
		// A commit with an id flushes the asynchronous commits before it.
		if _, err := conn.Exec(ctx, `select pg_logical_emit_message(true, 'pgtest', '')`); err != nil {
			return err
		}
		return conn.QueryRow(ctx, `select pg_current_wal_flush_lsn()::text`).Scan(&flushed)
	})
	n.await(`select pg_last_wal_replay_lsn() >= $1::pg_lsn`, flushed)
}

// Lag stops the standby from receiving the log. It misses whatever is committed after Lag returns, and by then has
// replayed all that it will, so a read shows what a promotion would keep.
func (n *Node) Lag() {
	n.t.Helper()
	n.streamFrom("")
	n.await(`select not exists (select from pg_stat_activity where backend_type = 'walreceiver')
		and exists (select from pg_stat_activity where backend_type = 'startup' and wait_event = 'RecoveryRetrieveRetryInterval')`)
}

// Kill ends the server at once. Restart brings it back with its data, and Follow as a standby.
func (n *Node) Kill() {
	n.t.Helper()
	n.must(n.Crash())
}

// Promote makes the standby writable. It does nothing to the old primary.
func (n *Node) Promote() {
	n.t.Helper()
	n.execute(`select pg_promote(wait => false)`)
	n.await(`select not pg_is_in_recovery()`)
	n.primary = nil
}

// MultiHostURL returns the first URL with the hosts of all, in order: postgres://u:p@h1:p1,h2:p2/db.
func MultiHostURL(first string, others ...string) string {
	hosts := []string{mustParse(first).Host}
	for _, other := range others {
		hosts = append(hosts, mustParse(other).Host)
	}
	u := mustParse(first)
	u.Host = strings.Join(hosts, ",")
	return u.String()
}

// DatabaseURL returns the URL of a database on the node. Unlike EnsureDatabase, it works on a standby.
func (n *Node) DatabaseURL(name string) string {
	u := mustParse(n.URL())
	u.Path = "/" + name
	return u.String()
}

func mustParse(address string) *url.URL {
	u, err := url.Parse(address)
	if err != nil {
		panic("pgtest: not the URL of one server")
	}
	return u
}

// conninfo tells a standby how to reach the node.
func (n *Node) conninfo() string {
	u := mustParse(n.URL())
	password, _ := u.User.Password()
	return fmt.Sprintf("host=%s port=%s user=%s password=%s", u.Hostname(), u.Port(), u.User.Username(), password)
}

// copyPrimary gives the node a cluster that starts as a standby.
func (n *Node) copyPrimary(ctx context.Context) error {
	// The slot keeps the log that the standby has yet to receive, however long it lags.
	slot := "standby_" + strings.ToLower(rand.Text())
	settings := fmt.Sprintf("primary_conninfo = '%s'\nprimary_slot_name = '%s'\nwal_retrieve_retry_interval = '100ms'\n", n.primary.conninfo(), slot)
	return baseBackup(ctx, n.primary.URL(), filepath.Join(n.primary.dir, clusterDir), filepath.Join(n.dir, clusterDir), slot, settings)
}

func (n *Node) streamFrom(conninfo string) {
	n.t.Helper()
	n.execute("alter system set primary_conninfo = '"+conninfo+"'", `select pg_reload_conf()`)
}

func (n *Node) execute(statements ...string) {
	n.t.Helper()
	n.must(executeAt(n.URL(), statements...))
}

// await repeats a query until it answers true.
func (n *Node) await(query string, args ...any) {
	n.t.Helper()
	n.session(func(ctx context.Context, conn *pgx.Conn) error {
		for ; ; time.Sleep(5 * time.Millisecond) {
			var done bool
			if err := conn.QueryRow(ctx, query, args...).Scan(&done); err != nil {
				return fmt.Errorf("%s: %w", query, err)
			} else if done {
				return nil
			}
		}
	})
}

func (n *Node) session(use func(context.Context, *pgx.Conn) error) {
	n.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, n.URL())
	n.must(err)
	defer conn.Close(ctx)
	n.must(use(ctx, conn))
}

func (n *Node) must(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatalf("pgtest: %v", err)
	}
}
