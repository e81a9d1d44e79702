package store

import (
	"context"

	"example.com/guard/internal/platform/datakey"
	"example.com/guard/internal/wire"
)

// LoadTokens returns a chain of rotating tokens, with revision 0 if none is stored.
func (s *Store) LoadTokens(ctx context.Context, id []byte) (t wire.SealedTokens, err error) {
	err = s.query(ctx, `SELECT revision, sealed FROM token_chains WHERE id = $1`, []any{id}, []any{&t.Revision, &t.Sealed}, func() error { return nil })
	if t.Now = s.Now(); err == nil && datakey.Encrypted(t.Sealed) {
		t.Sealed, err = s.keys.Decrypt(t.Sealed, placeOfTokens(id))
	}
	return t, err
}

const swapTokensSQL = `
INSERT INTO token_chains AS c (id, revision, sealed) VALUES ($1, $2::bigint + 1, $3)
ON CONFLICT (id) DO UPDATE SET revision = excluded.revision, sealed = excluded.sealed, updated_at = now() WHERE c.revision = $2
RETURNING true`

// SwapTokens stores a chain's next revision, unless another replica has. Of callers who race, one succeeds.
func (s *Store) SwapTokens(ctx context.Context, id []byte, revision int64, sealed []byte) (swapped bool, err error) {
	if s.keys.HasKey() {
		sealed = s.keys.Encrypt(sealed, placeOfTokens(id))
	}
	err = s.query(ctx, swapTokensSQL, []any{id, revision, sealed}, []any{&swapped}, func() error { return nil })
	return swapped, err
}

func placeOfTokens(id []byte) string { return "tokens\n" + string(id) }
