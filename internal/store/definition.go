package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
)

// Every task of a saga has its definition, and every write in flight its connector's way of reading answers. Each such text is
// stored once. A document has its hash, as a string, where formats up to 8 have the object itself.

// definition is one row of `definitions`.
type definition struct {
	hash string
	body json.RawMessage
	// storedIn is the database's past as of when it was known to have the row. A failover or a rollback may lose that.
	storedIn atomic.Pointer[task.Database]
}

func hashOf(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:16])
}

// definitions are those that were used last.
type definitions struct {
	byBody *lru.Cache[string, *definition]
	byHash *lru.Cache[string, json.RawMessage]
}

func newDefinitions() definitions {
	const cached = 1024
	byBody, _ := lru.New[string, *definition](cached) // it fails only for a size below 1
	byHash, _ := lru.New[string, json.RawMessage](cached)
	return definitions{byBody, byHash}
}

// refer returns what a document has in a definition's place, and notes that the change needs its row.
func (r *rows) refer(body json.RawMessage) json.RawMessage {
	if body == nil {
		return nil
	}
	d, known := r.known.byBody.Get(string(body))
	if !known {
		d = &definition{hash: hashOf(body), body: body}
		r.known.byBody.Add(string(body), d)
	}
	r.definitions = append(r.definitions, d)
	return jsonvalue.AppendString(nil, d.hash)
}

const storeDefinitionSQL = `
WITH stored AS (INSERT INTO definitions (hash, body) VALUES ($1, $2::text::json) ON CONFLICT DO NOTHING) SELECT pg_postmaster_start_time()`

// storeDefinitions precedes a commit. That succeeds only on the server which its Env names, so the rows must be on that one.
func (s *Store) storeDefinitions(ctx context.Context, r *rows) error {
	for _, d := range r.definitions {
		if in := d.storedIn.Load(); in != nil && in.ServerStartedAt.Equal(r.tx.Env.ServerStartedAt) && in.RolledBackAt.Equal(r.tx.Env.RolledBackAt) {
			continue
		}
		in := r.tx.Env.Database
		if err := s.query(ctx, storeDefinitionSQL, []any{d.hash, string(d.body)}, []any{&in.ServerStartedAt}, nil); err != nil {
			return err
		}
		d.storedIn.Store(&in)
	}
	return nil
}

var errNoDefinition = errors.New("the definition that it names is missing or has been changed")

// resolve puts a definition in the place of its hash. No query may be open meanwhile.
func (s *Store) resolve(ctx context.Context, key task.Key, place *json.RawMessage) error {
	hash, named := jsonvalue.Text(*place)
	if !named {
		return nil
	}
	body, known := s.definitions.byHash.Get(hash)
	if !known {
		if err := s.query(ctx, `SELECT body FROM definitions WHERE hash = $1`, []any{hash}, []any{(*[]byte)(&body)}, nil); err != nil {
			return err
		}
		if hashOf(body) != hash {
			return &UnreadableError{Task: key, Cause: fmt.Errorf("%w: %s", errNoDefinition, hash)}
		}
		s.definitions.byHash.Add(hash, body)
	}
	*place = body
	return nil
}
