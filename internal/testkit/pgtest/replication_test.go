package pgtest_test

import (
	"fmt"
	"testing"

	"example.com/guard/internal/testkit/pgtest"
)

const marks = `select string_agg(name, ' ' order by name) from marks`

func mark(t *testing.T, url, name string) {
	t.Helper()
	query(t, url, `insert into marks values ('`+name+`') returning name`)
}

func TestEachPromotionLosesOnlyWhatTheStandbyMissed(t *testing.T) {
	primary := pgtest.Primary(t)
	execute(t, primary.URL(), `create table marks (name text)`)
	standby := primary.Standby()
	writable := pgtest.MultiHostURL(primary.URL(), standby.URL()) + "&target_session_attrs=read-write"
	want := "0"
	mark(t, writable, want)
	for round := 1; round <= 3; round++ {
		standby.Lag()
		mark(t, writable, fmt.Sprint(round))
		if got := query(t, standby.URL(), `select count(*)::text from marks where name = '`+fmt.Sprint(round)+`'`); got != "0" {
			t.Fatal("a lagging standby has a later commit")
		}
		standby.CatchUp()
		standby.Lag()
		mark(t, writable, "lost")
		primary.Kill()
		standby.Promote()
		want += fmt.Sprint(" ", round)
		if got := query(t, writable, marks); got != want {
			t.Fatalf("promotion %d left %q, want %q", round, got, want)
		}
		primary.Follow(standby)
		primary, standby = standby, primary
		if got := query(t, standby.URL(), `select pg_is_in_recovery()::text`); got != "true" {
			t.Fatal("the old primary is no standby")
		}
	}
}
