package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"time"

	"example.com/guard/internal/access"
)

// SignInKind says what a console secret is good for.
type SignInKind string

// The kinds of sign-in secret.
const (
	SignInLink    SignInKind = "link"
	SignInSession SignInKind = "session"
)

// SignedInUser is who a secret signs in.
type SignedInUser struct {
	access.Identity
	// Name is how the identity provider addresses them. It may be empty.
	Name string
}

func secretHash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Only issuing adds rows, so sweeping there keeps the table small.
const issueSQL = `
WITH swept AS (DELETE FROM passes WHERE hash IN (SELECT hash FROM passes WHERE expires_at <= $8 FOR UPDATE SKIP LOCKED))
INSERT INTO passes (hash, kind, tenant, subject, groups, name, expires_at, claims) VALUES ($1, $2, $3, $4, $5, $6, $7, $9)`

// IssueSignIn returns the secret of a new link or session.
func (s *Store) IssueSignIn(ctx context.Context, kind SignInKind, h SignedInUser, ttl time.Duration) (string, error) {
	secret := rand.Text()
	return secret, s.query(ctx, issueSQL, []any{secretHash(secret), string(kind), string(h.Tenant), string(h.Subject), strs(h.Groups), h.Name, s.Now().Add(ttl), s.Now(), text(h.Claims)}, nil, nil)
}

const (
	signInColumns = `tenant, subject, groups, name, claims`
	stillLive     = ` FROM passes WHERE hash = $1 AND kind = $2 AND expires_at > $3`
)

// SignIn returns who an unexpired secret signs in, or nil.
func (s *Store) SignIn(ctx context.Context, kind SignInKind, secret string) (*SignedInUser, error) {
	return s.querySignIn(ctx, `SELECT `+signInColumns+stillLive, kind, secret)
}

// TakeSignIn deletes an unexpired secret and returns who it signs in, or nil. Of callers who race, one gets it.
func (s *Store) TakeSignIn(ctx context.Context, kind SignInKind, secret string) (*SignedInUser, error) {
	return s.querySignIn(ctx, `DELETE`+stillLive+` RETURNING `+signInColumns, kind, secret)
}

func (s *Store) querySignIn(ctx context.Context, sql string, kind SignInKind, secret string) (found *SignedInUser, err error) {
	var h SignedInUser
	err = s.query(ctx, sql, []any{secretHash(secret), string(kind), s.Now()}, []any{&h.Tenant, &h.Subject, &h.Groups, &h.Name, &h.Claims}, func() error {
		found = &h
		return nil
	})
	return found, err
}
