// Package datakey holds the guard's own keys. A Key is a secret from the configuration. Unlock turns the configured keys
// and the database's keyring into a Ring, which encrypts, signs and makes keyed digests.
package datakey

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ID names a key, and tells nothing of it.
type ID string

const (
	keyBytes = 32
	idBytes  = 8
)

// Key is a data key. Each use of it has a key of its own, derived from it.
type Key struct {
	id                     ID
	wrapping, cipher, seed []byte
}

// Parse makes a key of a configured text. Its error does not repeat the text.
func Parse(text string) (Key, error) {
	text = strings.Trim(text, "\ufeff \t\r\n")
	if len(text) < keyBytes || strings.ContainsAny(text, "\r\n") {
		return Key{}, fmt.Errorf("a data key is one line of %d random characters or more; `openssl rand -base64 32` makes one", keyBytes)
	}
	derived, err := hkdf.Key(sha256.New, []byte(text), nil, "guard data key", 3*keyBytes+idBytes)
	if err != nil {
		return Key{}, err
	}
	return Key{ID(hex.EncodeToString(derived[3*keyBytes:])), derived[:keyBytes], derived[keyBytes : 2*keyBytes], derived[2*keyBytes : 3*keyBytes]}, nil
}

// ReadFile reads a key from a file.
func ReadFile(path string) (Key, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Key{}, err
	}
	key, err := Parse(string(text))
	if err != nil {
		return Key{}, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// EnsureFile writes a new key to the path, unless a file is there. The key is whole and on disk before anything can use it.
func EnsureFile(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".key-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.WriteString(base64.StdEncoding.EncodeToString(randomKey()) + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// String keeps the key out of anything that prints it.
func (k Key) String() string { return "data key " + string(k.id) }

func (k Key) signing() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(k.seed) }

func randomKey() []byte {
	key := make([]byte, keyBytes)
	_, _ = rand.Read(key) // it never fails
	return key
}

// aead is AES-256-GCM with random nonces. It panics only on a key of another length, which no caller has.
func aead(key []byte) cipher.AEAD {
	block, err := aes.NewCipher(key)
	if err != nil {
		panic(err)
	}
	gcm, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		panic(err)
	}
	return gcm
}
