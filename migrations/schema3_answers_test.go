package migrations_test

import (
	"maps"
	"slices"
	"testing"
)

func TestSchema3ReadsAsItsReleaseDid(t *testing.T) {
	t.Parallel()
	first, rewritten := observe(t, 3)
	compare(t, "as stored", first, readPart[answers](t, 3, "answers"))
	compare(t, "changed by a rewrite", rewritten, readPart[answers](t, 3, "rewritten"))
}

func compare(t *testing.T, when string, got, want answers) {
	t.Helper()
	both := maps.Clone(want)
	maps.Copy(both, got)
	for _, key := range slices.Sorted(maps.Keys(both)) {
		if now := changes(want[key], got[key]); len(now) > 0 || (got[key] == nil) != (want[key] == nil) {
			t.Errorf("%s, %s (there now: %t):\n got %s\nwant %s", key, when, got[key] != nil, encode(t, now), encode(t, changes(got[key], want[key])))
		}
	}
}
