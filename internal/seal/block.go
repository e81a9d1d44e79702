package seal

import (
	"crypto/ed25519"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/wire"
)

// Hex is bytes that are written in hexadecimal.
type Hex []byte

func (h Hex) String() string { return hex.EncodeToString(h) }

// MarshalText is for JSON.
func (h Hex) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h), nil }

// UnmarshalText is for JSON.
func (h *Hex) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode(nil, text)
	return err
}

// Checkpoint says that a tenant's chain had a hash at a block. Key and Signature are empty with no data key.
type Checkpoint struct {
	Tenant    wire.Tenant `json:"tenant"`
	Number    int64       `json:"block"`
	SealedAt  time.Time   `json:"sealed_at"`
	Hash      Hex         `json:"hash"`
	Key       Hex         `json:"key,omitempty"`
	Signature Hex         `json:"signature,omitempty"`
}

func (c *Checkpoint) message() []byte {
	return fmt.Appendf(nil, "guard checkpoint\n%s\n%d\n%d\n%s\n", c.Tenant, c.Number, c.SealedAt.UnixMicro(), c.Hash)
}

// Signed reports that the checkpoint claims a signature, whether or not that is good.
func (c *Checkpoint) Signed() bool { return len(c.Key) > 0 || len(c.Signature) > 0 }

// CheckSignature returns why none of the keys has signed the checkpoint. The key that it names only picks one of them.
func (c *Checkpoint) CheckSignature(keys []ed25519.PublicKey) error {
	i := slices.IndexFunc(keys, func(key ed25519.PublicKey) bool { return key.Equal(ed25519.PublicKey(c.Key)) })
	switch {
	case i < 0:
		return fmt.Errorf("it is signed with key %s, which is not one of the public keys given (if that key is your guard's, give it too; if not, the chain is forged)", c.Key)
	case !ed25519.Verify(keys[i], c.message(), c.Signature):
		return fmt.Errorf("key %s did not make its signature", c.Key)
	}
	return nil
}

// ParseKey reads a public key in hexadecimal.
func ParseKey(text string) (ed25519.PublicKey, error) {
	key, err := hex.DecodeString(strings.Trim(text, "\ufeff \t\r\n"))
	if err != nil || len(key) != ed25519.PublicKeySize {
		return nil, fmt.Errorf("a public key is %d hexadecimal digits, as `guard public-key` prints it", 2*ed25519.PublicKeySize)
	}
	return key, nil
}

// Block is one link of a chain. The first has the number 1.
type Block struct {
	Checkpoint
	// ThroughCommit and ThroughRow are the last row of events that is sealed.
	ThroughCommit int64 `json:"through_commit"`
	ThroughRow    int   `json:"through_row"`
	// Released marks history from before there was sealing.
	Released bool `json:"released,omitempty"`
	// Lost is the number of a block that the sealer had seen, and that the chain no longer had.
	Lost   int64  `json:"lost,omitempty"`
	Leaves []byte `json:"leaves"`
	// Salts are outside the hash. A wrong one makes its value look changed.
	Salts []byte `json:"salts"`
}

// Through returns the last row of events that is sealed.
func (b *Block) Through() Position { return Position{Commit: b.ThroughCommit, Row: b.ThroughRow} }

// hash covers the key, so that a signed block cannot pass for an unsigned one under a later signature.
func (b *Block) hash(previous Hex) Hex {
	leaves := Text(b.Leaves).Digest()
	sum := Text{}.Add("guard block", string(b.Tenant), string(previous), string(leaves[:]), string(b.Key)).
		Number(b.Number, b.ThroughCommit, int64(b.ThroughRow), b.Lost).Time(b.SealedAt).Flags(b.Released).Digest()
	return sum[:]
}

// Finish gives the block the leaves, and makes it follow the head, which is zero for an empty chain. key may be nil.
func (b *Block) Finish(leaves *Builder, head Checkpoint, key ed25519.PrivateKey) {
	b.Number, b.Leaves, b.Salts = head.Number+1, append([]byte{}, leaves.leaves...), append([]byte{}, leaves.salts...)
	if key != nil {
		public, _ := key.Public().(ed25519.PublicKey)
		b.Key = Hex(public)
	}
	if b.Hash = b.hash(head.Hash); key != nil {
		b.Signature = ed25519.Sign(key, b.message())
	}
}
