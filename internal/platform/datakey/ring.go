package datakey

import (
	"bytes"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"strings"
)

// Ring is the keys of one running guard. A nil Ring has no data key, and makes digests under an empty key.
type Ring struct {
	digest  []byte
	current *Key
	earlier map[ID]earlierKey
}

// HasKey reports whether a data key is configured.
func (r *Ring) HasKey() bool { return r != nil && r.current != nil }

// IDs returns that of the current data key, which the ring must have, and then those of the earlier ones.
func (r *Ring) IDs() []ID { return slices.AppendSeq([]ID{r.current.id}, maps.Keys(r.earlier)) }

// String keeps the keys out of anything that prints the ring.
func (r *Ring) String() string { return "keyring" }

// keyedMark begins no hexadecimal digest.
const keyedMark = "k"

// Digest returns a keyed digest of the text. It is the same on every replica, and after a rotation.
func (r *Ring) Digest(text string) string {
	var key []byte
	if r != nil {
		key = r.digest
	}
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return keyedMark + hex.EncodeToString(mac.Sum(nil)[:16])
}

// Keyed tells a digest that Digest made from one that an earlier release stored.
func Keyed(digest string) bool { return strings.HasPrefix(digest, keyedMark) }

// Matches reports whether a stored digest, keyed or not, stands for the unkeyed one.
func (r *Ring) Matches(stored, unkeyed string) bool {
	return stored == unkeyed || stored == r.Digest(unkeyed)
}

// envelope begins all that Encrypt returns. The key's id follows it.
const envelope = "guard1:"

// Encrypted reports whether Encrypt made the bytes.
func Encrypted(stored []byte) bool { return bytes.HasPrefix(stored, []byte(envelope)) }

// Encrypt encrypts under the current data key, which the ring must have. Only the same place decrypts the result, so it
// cannot be moved to another row.
func (r *Ring) Encrypt(plain []byte, place string) []byte {
	return aead(placeKey(r.current.cipher, place)).Seal([]byte(envelope+string(r.current.id)), nil, plain, nil)
}

// placeKey gives each place a key of its own, since one key is good for only 2^32 random nonces.
func placeKey(key []byte, place string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(place))
	return mac.Sum(nil)
}

// ErrUnknownKey means that something is encrypted under a data key that this replica has not been given.
var ErrUnknownKey = errors.New("it is encrypted under a data key that this replica does not have")

// Decrypt reverses Encrypt, under the current data key or any earlier one.
func (r *Ring) Decrypt(stored []byte, place string) ([]byte, error) {
	const headerBytes = len(envelope) + 2*idBytes
	if !Encrypted(stored) || len(stored) < headerBytes {
		return nil, errors.New("it is not encrypted data")
	}
	var key []byte
	switch id := ID(stored[len(envelope):headerBytes]); {
	case !r.HasKey():
	case id == r.current.id:
		key = r.current.cipher
	default:
		key = r.earlier[id].Cipher
	}
	if key == nil {
		return nil, ErrUnknownKey
	}
	return aead(placeKey(key, place)).Open(nil, nil, stored[headerBytes:], nil)
}

// SigningKey returns the key that signs checkpoints, or nil with no data key.
func (r *Ring) SigningKey() ed25519.PrivateKey {
	if !r.HasKey() {
		return nil
	}
	return r.current.signing()
}

// PublicKeys returns those of the current signing key, which is first, and of every earlier one.
func (r *Ring) PublicKeys() []ed25519.PublicKey {
	if !r.HasKey() {
		return nil
	}
	current, _ := r.SigningKey().Public().(ed25519.PublicKey)
	keys := []ed25519.PublicKey{current}
	for _, id := range slices.Sorted(maps.Keys(r.earlier)) {
		keys = append(keys, r.earlier[id].Public)
	}
	return keys
}
