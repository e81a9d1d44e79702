package datakey

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"example.com/guard/internal/platform/jsonvalue"
)

func unlock(t *testing.T, stored *Keyring, names ...string) (*Ring, error) {
	t.Helper()
	var keys []Key
	for _, name := range names {
		key, err := Parse(strings.Repeat(name, keyBytes))
		if err != nil {
			t.Fatal(err)
		}
		keys = append(keys, key)
	}
	ring, next, err := Unlock(keys, *stored)
	if err == nil {
		*stored = next
	}
	return ring, err
}

func TestEveryRotationKeepsDigestsAndCiphertexts(t *testing.T) {
	var stored Keyring
	var digest string
	var encrypted [][]byte
	// The second start with "a" alone is a replica that has yet to join the rotation.
	for _, names := range [][]string{{}, {"a"}, {"b", "a"}, {"a"}, {"b"}, {"c", "b"}, {"b", "c"}, {"b"}} {
		ring, err := unlock(t, &stored, names...)
		if err != nil {
			t.Fatalf("%v: %v", names, err)
		}
		if digest == "" {
			digest = ring.Digest("x")
		}
		if ring.Digest("x") != digest {
			t.Errorf("%v changes digests", names)
		}
		if !ring.HasKey() {
			continue
		}
		if bytes.Contains(jsonvalue.Must(stored), []byte(`"":`)) {
			t.Errorf("%v leaves the secret in the clear", names)
		}
		encrypted = append(encrypted, ring.Encrypt([]byte("value"), "here"))
		for i, one := range encrypted {
			plain, err := ring.Decrypt(one, "here")
			if lagging := names[0] == "a" && i == 1; lagging != errors.Is(err, ErrUnknownKey) || !lagging && string(plain) != "value" {
				t.Errorf("%v reads ciphertext %d as %q, %v", names, i, plain, err)
			}
		}
	}
	if ring, _ := unlock(t, &stored, "b"); len(stored) != 1 || len(ring.PublicKeys()) != 3 {
		t.Errorf("there are %d rows and %d public keys", len(stored), len(ring.PublicKeys()))
	}
}

func TestARowInTheClearVouchesForNoSigningKey(t *testing.T) {
	stored := Keyring{"": jsonvalue.Must(secrets{Digest: randomKey(), Earlier: map[ID]earlierKey{"forged": {Public: randomKey()}}})}
	if ring, err := unlock(t, &stored, "a"); err != nil || len(ring.PublicKeys()) != 1 {
		t.Errorf("it trusts %d keys: %v", len(ring.PublicKeys()), err)
	}
}
