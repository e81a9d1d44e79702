package datakey

import (
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"example.com/guard/internal/platform/jsonvalue"
)

// Keyring is what the database holds: the secrets that must outlive a rotation, encrypted under each data key in use.
// With no data key they are in the clear, under the empty id.
type Keyring map[ID][]byte

type secrets struct {
	// Digest never changes, so that ids replay and kept hashes compare whatever the data key is.
	Digest []byte `json:"digest"`
	// Earlier lets a key be dropped from the configuration while something that it encrypted is still stored.
	Earlier map[ID]earlierKey `json:"earlier,omitempty"`
}

type earlierKey struct {
	Cipher []byte            `json:"cipher"`
	Public ed25519.PublicKey `json:"public"`
}

// The reasons for which a keyring stays locked.
var (
	ErrKeyNeeded = errors.New("the database has a data key, and the configuration has none; give it as data_key or data_key_file")
	ErrWrongKey  = errors.New("the data key is not the database's; to rotate, list the key that was in use under previous_data_keys")
	errDamaged   = errors.New("the database's keyring is damaged; restore the table `keyring` from a backup")
)

// Unlock opens the keyring with the configured keys, of which the first is the current one. It returns the keyring as it
// is to be stored, which differs on a first start and on a rotation.
func Unlock(keys []Key, stored Keyring) (*Ring, Keyring, error) {
	all, err := gather(keys, stored)
	if err != nil {
		return nil, nil, err
	}
	next := Keyring{}
	maps.Copy(next, stored)
	if len(keys) == 0 {
		next[""] = jsonvalue.Must(all)
		return &Ring{digest: all.Digest}, next, nil
	}
	current := keys[0]
	for _, k := range keys[1:] {
		public, _ := k.signing().Public().(ed25519.PublicKey)
		all.Earlier[k.id] = earlierKey{k.cipher, public}
	}
	delete(all.Earlier, current.id)
	// A key that is unknown here stays: it may be that of a rotation which this replica is yet to join.
	maps.DeleteFunc(next, func(id ID, _ []byte) bool {
		_, earlier := all.Earlier[id]
		return id == "" || earlier && !slices.ContainsFunc(keys, func(k Key) bool { return k.id == id })
	})
	if had, err := current.unwrap(stored[current.id]); err != nil || len(had.Earlier) != len(all.Earlier) {
		next[current.id] = aead(current.wrapping).Seal(nil, nil, jsonvalue.Must(all), nil)
	}
	return &Ring{digest: all.Digest, current: &current, earlier: all.Earlier}, next, nil
}

// gather returns all that the keys open, or new secrets for an empty keyring.
func gather(keys []Key, stored Keyring) (secrets, error) {
	all := secrets{Earlier: map[ID]earlierKey{}}
	for _, k := range slices.Backward(keys) {
		if wrapped, ok := stored[k.id]; ok {
			s, err := k.unwrap(wrapped)
			if err != nil {
				return all, err
			}
			all.Digest = s.Digest
			maps.Copy(all.Earlier, s.Earlier)
		}
	}
	switch bare, hasBare := stored[""]; {
	case all.Digest != nil:
	case len(stored) == 0:
		all.Digest = randomKey()
	case hasBare && len(stored) == 1:
		var s secrets // anybody could have written it, so it vouches for no earlier key
		if json.Unmarshal(bare, &s) != nil || len(s.Digest) != keyBytes {
			return all, errDamaged
		}
		all.Digest = s.Digest
	case len(keys) == 0:
		return all, ErrKeyNeeded
	default:
		return all, ErrWrongKey
	}
	return all, nil
}

func (k Key) unwrap(wrapped []byte) (s secrets, _ error) {
	plain, err := aead(k.wrapping).Open(nil, nil, wrapped, nil)
	if err != nil || json.Unmarshal(plain, &s) != nil {
		return s, errDamaged
	}
	return s, nil
}
