package sealer_test

import (
	"regexp"
	"strings"
	"testing"

	"example.com/guard/internal/platform/datakey"
	"example.com/guard/internal/store"
	"example.com/guard/internal/testkit/guardtest"
)

// rebuild edits evidence, and makes a new chain over it with the keys.
func (w *world) rebuild(texts ...string) {
	w.exec(editEvidence, "reserve-task", `"qty":2`, `"qty":3`)
	w.exec(`DELETE FROM seals`)
	pool, err := store.Connect(w.t.Context(), w.Config.DatabaseURL, 1)
	must(w.t, err)
	defer pool.Close()
	s, err := store.Open(w.t.Context(), pool)
	must(w.t, err)
	keys := make([]datakey.Key, len(texts))
	for i, text := range texts {
		keys[i], err = datakey.Parse(text)
		must(w.t, err)
	}
	ring, _, err := datakey.Unlock(keys, nil)
	must(w.t, err)
	s.UseKeys(ring)
	w.sealWith(s)
}

// acceptance returns the flag that verify has offered.
func (o outcome) acceptance() []string {
	return strings.Fields(regexp.MustCompile(`--accept \w+`).FindString(o.stdout))
}

func TestAChainRebuiltWithoutTheKeyFails(t *testing.T) {
	w := start(t, guardtest.Options{})
	w.kept("task")
	w.App.Stop()

	w.rebuild(secondKey)
	w.verifyBoth().exit(1, "block 1", "which is not one of the public keys given")
	w.rebuild()
	w.verifyBoth().exit(1, "no block is signed")

	// The guard cannot tell this from a chain that it made before it had a key.
	w.restart(firstKey)
	w.seal()
	w.verifyBoth().exit(3, "BREAK", "The blocks before block 2 of", "are NOT SIGNED")
}

func TestAChainThatIsCutUnderARunningGuardHasABreak(t *testing.T) {
	w := start(t, guardtest.Options{})
	cut := func() {
		// The guard's own sealer must have seen the chain.
		guardtest.Eventually(t, "it is sealed", func() bool { return strings.Contains(w.verify().stdout, " 1 pieces of evidence") })
		w.exec(`DELETE FROM seals`)
		guardtest.Eventually(t, "it is sealed again", func() bool { return query[bool](w, `SELECT EXISTS (TABLE seals)`) })
	}
	w.reserve("task")
	cut()
	w.verifyBoth().exit(3, "BREAK", "The chain had LOST its block")
	accept := w.verify().acceptance()
	w.verifyBoth(accept...).exit(0, intact, "The chain had LOST its block")

	cut()
	w.verifyBoth(accept...).exit(3, "BREAK")
}

func TestWithNoDataKeyAndThenOne(t *testing.T) {
	w := prepare(t, guardtest.Options{})
	w.restart()
	w.Grant()
	w.kept("task")
	w.seal()
	w.verifyBoth().exit(0, intact, "Signed by no key", "The seals are NOT SIGNED")
	w.guard("public-key").exits(1, "there is no data key")
	w.exec(editDecision, "task", "by", "somebody")
	w.verifyBoth().exit(1, w.decisionIn("task")+" was changed")
	w.exec(editDecision, "task", "by", "owner-1")

	w.restart(firstKey)
	w.seal()
	accept := w.verify().exits(3, "Unless the guard got its first data key then").acceptance()
	w.reserve("later")
	w.seal()
	w.verifyBoth(accept...).exit(0, intact, "Signed by "+w.publicKeys())
	w.verify("--unsigned").exits(1, "is signed with key")
}

func TestRotation(t *testing.T) {
	w := start(t, guardtest.Options{})
	w.kept("before")
	first := w.publicKeys()
	w.restart(secondKey, firstKey)
	w.kept("after")
	w.restart(secondKey)

	second, earlier, _ := strings.Cut(w.publicKeys(), ",")
	if earlier != first || second == first {
		t.Fatalf("the keys are %s and %s, and were %s", second, earlier, first)
	}
	w.verifyBoth().exit(0, intact, "2 decisions", "Signed by "+second)
	export := w.file(w.export())
	offline(t, "verify", export, "--public-key", first, "--public-key", second).exits(0, intact)
	offline(t, "verify", export, "--public-key", second).exits(1, "block 1,", "signed with key "+first)
	offline(t, "verify", export, "--public-key", first).exits(1, "signed with key "+second)

	// An auditor needs no data key.
	w.configure()
	w.verify("--public-key", second+","+first).exits(0, intact)
	w.verify().exits(1, "data key")
}
