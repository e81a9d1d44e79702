package store

import (
	"context"
	"slices"
	"testing"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

func connectedTo(names ...wire.SystemName) ClaimFilter {
	filter := ClaimFilter{Limit: 10}
	for _, name := range names {
		filter.Connected = append(filter.Connected, &connector.System{Name: name, Tenants: []wire.Tenant{testTenant}})
	}
	return filter
}

func addHandoff(tx *task.Tx, id task.HandoffID, system wire.SystemName, due time.Time) {
	tx.AddHandoff(&task.Handoff{ID: id, System: system, Owner: "team", CreatedAt: past, NextCheckAt: past, RemindAt: due})
}

// wantClaim claims work, and compares its tasks, writes and handoffs with the sorted ids.
func (f fixture) wantClaim(filter ClaimFilter, want ...string) (more bool) {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(f.t.Context(), patience)
	defer cancel()
	claimed, more, err := f.Claim(ctx, filter)
	must(f.t, err)
	var got []string
	for key, due := range claimed {
		got = slices.Concat(got, []string{string(key.ID)}, strs(due.Writes), strs(due.Handoffs))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		f.t.Errorf("claimed %q, want %q", got, want)
	}
	return more
}

// setClock sets the store's clock, which runs on from there.
func (f fixture) setClock(now time.Time) {
	f.clock.Store(&clockReading{database: now, local: time.Now()})
}

func TestDueWorkIsClaimedByOneStoreUntilTheClaimExpires(t *testing.T) {
	first := newFixture(t)
	second := openFixture(t, first.pool.Config().ConnString())
	work, idle := create("A", "never"), create("B")
	later := first.Now().Add(24 * time.Hour)
	addAction(work, "write", "inventory", past)
	addAction(work, "later-write", "inventory", later)
	addHandoff(work, "handoff", "inventory", past)
	addHandoff(work, "later-handoff", "inventory", later)
	idle.UpdateHeader(func(h *task.Header) { h.Due = past })
	must(t, first.Commit(work))
	must(t, first.Commit(idle))

	first.wantClaim(connectedTo("inventory"), "A", "B", "handoff", "write")

	second.setClock(first.Now().Add(-time.Hour)) // before the claim expires, however slowly the test runs
	second.wantClaim(connectedTo("inventory"))
	second.setClock(first.Now().Add(claimDuration))
	second.wantClaim(connectedTo("inventory"), "A", "B", "handoff", "write")
}

func TestAClaimSkipsRowsThatAnotherIsTaking(t *testing.T) {
	f := newFixture(t)
	tx := create("A")
	tx.UpdateHeader(func(h *task.Header) { h.Due = past })
	addAction(tx, "locked", "inventory", past)
	addAction(tx, "free", "inventory", past)
	addHandoff(tx, "handoff", "inventory", past)
	must(t, f.Commit(tx))
	f.lock(`SELECT FROM tasks, handoffs, writes WHERE writes.id = 'locked' FOR UPDATE`)

	f.wantClaim(connectedTo("inventory"), "A", "free")
}

func TestAClaimTakesTheOldestWorkAndReportsMore(t *testing.T) {
	f := newFixture(t)
	tx := create("A")
	for i, id := range []wire.WriteID{"new", "old", "oldest"} {
		addAction(tx, id, "inventory", past.Add(-time.Duration(i)*time.Hour))
	}
	must(t, f.Commit(tx))
	filter := connectedTo("inventory")
	filter.Limit = 2

	if !f.wantClaim(filter, "A", "old", "oldest") {
		t.Error("a full claim reports no more work")
	}
	f.setClock(past)
	if f.wantClaim(filter, "A", "new") {
		t.Error("the last claim reports more work")
	}
}

func TestAClaimSkipsSystemsAtTheLimit(t *testing.T) {
	f := newFixture(t)
	tx := create("A")
	for _, system := range []wire.SystemName{"busy", "free"} {
		addAction(tx, wire.WriteID(system+"-write"), system, past)
		addHandoff(tx, task.HandoffID(system+"-handoff"), system, past)
	}
	must(t, f.Commit(tx))
	filter := connectedTo("busy", "free")
	filter.AtLimit = []task.SystemKey{{Tenant: testTenant, Name: "busy"}, {Tenant: "another-tenant", Name: "free"}}

	f.wantClaim(filter, "A", "free-handoff", "free-write")

	f.setClock(past)
	f.wantClaim(connectedTo("busy", "free"), "A", "busy-handoff", "busy-write")
}

func TestAClaimSkipsBusyTasksAndTenants(t *testing.T) {
	f := newFixture(t)
	tx := create("A")
	addAction(tx, "write", "inventory", past)
	addHandoff(tx, "handoff", "inventory", past)
	must(t, f.Commit(tx))
	filter := connectedTo("inventory")

	for _, busy := range []wire.TaskID{"A", ""} {
		filter.Busy = []task.Key{{Tenant: testTenant, ID: busy}}
		f.wantClaim(filter)
	}
	filter.Busy = []task.Key{{Tenant: testTenant, ID: "B"}, {Tenant: "another-tenant"}, {Tenant: "another-tenant", ID: "A"}}
	f.wantClaim(filter, "A", "handoff", "write")
}

func TestAClaimLeavesWritesOfUnconnectedSystemsUntilTheyAreOverdue(t *testing.T) {
	f := newFixture(t)
	tx := create("A")
	addAction(tx, "write", "warehouse", past)
	must(t, f.Commit(tx))
	filter := connectedTo("inventory")
	filter.Connected = append(filter.Connected, &connector.System{Name: "warehouse", Tenants: []wire.Tenant{"another-tenant"}})

	f.wantClaim(filter)
	filter.OverdueBefore = past.Add(-time.Microsecond)
	f.wantClaim(filter)
	filter.OverdueBefore = past
	f.wantClaim(filter, "A", "write")
}
