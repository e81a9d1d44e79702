package sealer

import (
	"crypto/ed25519"
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"example.com/guard/internal/platform/datakey"
	"example.com/guard/internal/record"
	"example.com/guard/internal/seal"
	"example.com/guard/internal/service/view"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// The files in testdata stand for what customers have stored, so they are never made again. If a test of them fails, the
// change would make verify report an honest history as altered. For a new field, add a file.

// golden is stored records, and the blocks that sealed them.
type golden struct {
	Events    []task.Event
	Evidence  map[string]*task.Evidence
	Decisions map[string]*task.Resolution
	Chain     []*seal.Block
}

const goldenTask wire.TaskID = "T-1"

func readGolden(t *testing.T) (g golden) {
	t.Helper()
	for _, name := range []string{"testdata/records-1.json", "testdata/chain-1.json"} {
		text, err := os.ReadFile(name)
		if err == nil {
			err = json.Unmarshal(text, &g)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return g
}

// goldenSource is a seal.Source.
type goldenSource struct{ golden }

func give[T any](all []*T, each func(*T) error) error {
	for _, one := range all {
		if err := each(one); err != nil {
			return err
		}
	}
	return nil
}

func (g goldenSource) Blocks(each func(*seal.Block) error) error { return give(g.Chain, each) }

func (g goldenSource) Events(each func(*seal.Record) error) error {
	var records []*seal.Record
	for i, e := range g.golden.Events {
		row := store.EventRow{Position: store.Position{Commit: int64(1000 + i), Row: i % 2}, At: time.Date(2026, 1, 2, 3, 4, i, 678901000, time.UTC), Events: []task.Event{e}}
		if e.System != "" {
			row.Task = goldenTask
		}
		eachEvent(&row, func(r seal.Record) { records = append(records, &r) })
	}
	return give(records, each)
}

func (g goldenSource) Held(each func(*seal.Record) error) error {
	var records []*seal.Record
	for _, id := range slices.Sorted(maps.Keys(g.Evidence)) {
		records = append(records, new(evidenceRecord(store.Held{Task: goldenTask, ID: id, Evidence: g.Evidence[id]})))
	}
	for _, id := range slices.Sorted(maps.Keys(g.Decisions)) {
		records = append(records, new(DecisionRecord(goldenTask, id, g.Decisions[id])))
	}
	return give(records, each)
}

func goldenKey(t *testing.T) ed25519.PrivateKey {
	t.Helper()
	key, err := datakey.Parse("the first data key, of thirty-two bytes")
	if err != nil {
		t.Fatal(err)
	}
	ring, _, err := datakey.Unlock([]datakey.Key{key}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return ring.SigningKey()
}

func TestAStoredChainStillHolds(t *testing.T) {
	g := readGolden(t)
	public, _ := goldenKey(t).Public().(ed25519.PublicKey)
	// The order in which a map is read must not reach a digest.
	for range 50 {
		report, err := seal.Verify(goldenSource{g}, seal.Trust{Tenant: "tenant-demo", Keys: []ed25519.PublicKey{public}})
		if err != nil || report.Problem != nil {
			t.Fatalf("%+v, %v", report.Problem, err)
		}
		const head = "60421ee34916b252fafe3003db2b6179b05d242bc831896fa87b7867ed88c49a"
		if report.Head.Hash.String() != head || report.Present != [...]int{len(g.Events), len(g.Evidence), len(g.Decisions)} || report.Erased+report.Unsealed > 0 {
			t.Fatalf("%+v", report)
		}
	}
}

// unset returns the fields of T that are zero in all of the values.
func unset[T any](all []*T) (names []string) {
	for field := range reflect.TypeFor[T]().Fields() {
		if field.IsExported() && !slices.ContainsFunc(all, func(v *T) bool { return v != nil && !reflect.ValueOf(*v).FieldByIndex(field.Index).IsZero() }) {
			names = append(names, reflect.TypeFor[T]().String()+"."+field.Name)
		}
	}
	return names
}

// A field that no stored record has is not pinned, and if it is new, it may not be sealed at all.
func TestTheStoredChainHasEveryField(t *testing.T) {
	g := readGolden(t)
	var events []*task.Event
	for _, e := range g.Events {
		e.At = time.Now() // it is the row's
		events = append(events, &e)
	}
	var footprints []*record.Footprint
	var receipts []*wire.Receipt
	var shown []*model.Evidence
	var shownReceipts []*model.Receipt
	for _, e := range g.Evidence {
		footprints, receipts = append(footprints, e.Footprint), append(receipts, e.Receipt)
		shown, shownReceipts = append(shown, view.Evidence(e)), append(shownReceipts, view.Evidence(e).Receipt)
	}
	if names := slices.Concat(unset(events), unset(slices.Collect(maps.Values(g.Evidence))), unset(slices.Collect(maps.Values(g.Decisions))),
		unset(footprints), unset(receipts), unset(shown), unset(shownReceipts)); names != nil {
		t.Errorf("seal %s in a way that leaves the digests of earlier records alone, and pin that", names)
	}
}
