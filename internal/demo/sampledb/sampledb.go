// Package sampledb gives each sample business system a PostgreSQL schema of its own, so that several can share one
// database. A system calls [Open] with its table definitions at startup.
package sampledb

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/participant"
)

// Open returns a pool that sees only the schema, having created it, an inbox and the tables where missing.
func Open(ctx context.Context, databaseURL, schema, tables string) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		return nil, errors.New("the database URL is not valid: write it as postgres://USER:PASSWORD@HOST/DATABASE")
	}
	name := pgx.Identifier{schema}.Sanitize()
	config.ConnConfig.RuntimeParams["search_path"] = name
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	// One query is one transaction, so the lock serializes replicas that start together.
	script := "SELECT pg_advisory_xact_lock(hashtext('sampledb')); CREATE SCHEMA IF NOT EXISTS " + name + ";\n" + participant.Schema + tables
	if _, err := pool.Exec(ctx, script); err != nil {
		pool.Close()
		return nil, fmt.Errorf("create the schema %s: %w", name, err)
	}
	return pool, nil
}
