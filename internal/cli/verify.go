package cli

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/seal"
	"example.com/guard/internal/service/export"
	"example.com/guard/internal/service/sealer"
	"example.com/guard/internal/store"
	"example.com/guard/internal/wire"
)

type verifyCommands struct {
	Verify    verifyCommand    `cmd:"" help:"Check a tenant's history against its seals, in the database or in an export."`
	PublicKey publicKeyCommand `cmd:"" help:"Print the public keys that sign the seals, the current one first."`
}

type verifyCommand struct {
	configFlag
	dataDirFlag
	File       string      `arg:"" optional:"" help:"An export to check, with no configuration or database."`
	Tenant     wire.Tenant `placeholder:"NAME" help:"The tenant to check in the database, or that the export must be of."`
	PublicKey  []string    `xor:"key" placeholder:"KEY" help:"The keys to trust, as guard public-key prints them. For a database, the default is the data key's."`
	Unsigned   bool        `xor:"key" help:"Check the history of a guard that has no data key."`
	Checkpoint []string    `sep:"none" placeholder:"FILE" help:"A saved body of the checkpoint webhook, which the history must still reach. Repeatable."`
	Accept     seal.Hex    `placeholder:"HASH" help:"The block up to which you have accounted for the chain's breaks, such as a failover."`
}

// Validate is called by kong.
func (c *verifyCommand) Validate() error {
	switch {
	case c.File == "" && c.Tenant == "":
		return errors.New("give --tenant to check the database, or an export's file")
	case c.File != "" && len(c.PublicKey) == 0 && !c.Unsigned:
		return errors.New("give --public-key, which `guard public-key` prints; a key in the file proves nothing. For a guard with no data key, give --unsigned")
	case c.Accept != nil && len(c.Accept) != len(seal.Digest{}):
		return errors.New("--accept takes a block's whole hash, which is 64 hexadecimal digits")
	}
	return nil
}

func (c *verifyCommand) Run(ctx context.Context, p *Process) error {
	trust := seal.Trust{Tenant: c.Tenant, Accepted: c.Accept}
	for _, text := range c.PublicKey {
		key, err := seal.ParseKey(text)
		if err != nil {
			return fmt.Errorf("--public-key: %w", err)
		}
		trust.Keys = append(trust.Keys, key)
	}
	if c.File != "" {
		return c.verifyFile(ctx, p, trust)
	}
	cfg, err := c.load(p)
	if err != nil {
		return err
	}
	return c.attach(ctx, cfg, func(pool *pgxpool.Pool) error {
		if len(trust.Keys) == 0 && !c.Unsigned {
			if trust.Keys, err = c.publicKeys(ctx, cfg, pool); err != nil {
				return err
			}
		}
		return store.ReadSnapshot(ctx, pool, c.Tenant, func(s *store.Snapshot) error {
			if sealed, err := s.History().Sealed(ctx); err != nil {
				return err
			} else if !sealed {
				return errors.New("the database is from a release before sealing; start the guard on it first")
			}
			report, err := c.verify(sealer.Source(ctx, s), trust)
			if err != nil {
				return err
			}
			return showVerdict(p, c.Tenant, report, verdictContext{checkpoints: len(c.Checkpoint) > 0})
		})
	})
}

func (c *verifyCommand) verifyFile(ctx context.Context, p *Process, trust seal.Trust) error {
	in, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer in.Close()
	if info, err := in.Stat(); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; an export is read several times, so save it first", c.File)
	}
	file, err := export.Open(ctx, in)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if c.Tenant != "" && c.Tenant != file.Tenant {
		return fmt.Errorf("%s is an export of tenant %q, not %q", c.File, file.Tenant, c.Tenant)
	}
	trust.Tenant = file.Tenant
	report, err := c.verify(file, trust)
	if err != nil {
		return err
	}
	if report.Problem == nil && file.Incomplete != nil {
		return fmt.Errorf("%s: %w", c.File, file.Incomplete)
	}
	return showVerdict(p, file.Tenant, report, verdictContext{file: true, checkpoints: len(c.Checkpoint) > 0, unreadable: file.Unreadable})
}

func (c *verifyCommand) verify(source seal.Source, trust seal.Trust) (seal.Report, error) {
	for _, path := range c.Checkpoint {
		known, err := readCheckpoints(path, trust)
		if err != nil {
			return seal.Report{}, fmt.Errorf("--checkpoint %s: %w", path, err)
		}
		trust.Known = append(trust.Known, known...)
	}
	return seal.Verify(source, trust)
}

// readCheckpoints returns the tenant's checkpoints in a file of one or more webhook bodies.
func readCheckpoints(path string, trust seal.Trust) (known []seal.Checkpoint, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for bodies := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff")))); ; {
		var body json.RawMessage
		var n sealer.Notice
		switch err := bodies.Decode(&body); {
		case errors.Is(err, io.EOF) && known == nil:
			return nil, fmt.Errorf("it has no %s notice of tenant %q", config.CheckpointEvent, trust.Tenant)
		case errors.Is(err, io.EOF):
			return known, nil
		case err != nil || json.Unmarshal(body, &n) != nil:
			return nil, fmt.Errorf("it is not the body of a %s webhook", config.CheckpointEvent)
		case n.Type != config.CheckpointEvent || n.Data.Tenant != trust.Tenant:
			continue
		case n.Data.Number < 1 || len(n.Data.Hash) != len(seal.Digest{}):
			return nil, errors.New("its checkpoint lacks a block or a hash")
		case n.Data.Signed():
			if err := n.Data.CheckSignature(trust.Keys); err != nil {
				return nil, fmt.Errorf("the checkpoint of block %d is not valid: %w", n.Data.Number, err)
			}
		}
		known = append(known, n.Data.Checkpoint)
	}
}

// publicKeys returns none with no data key.
func (f dataDirFlag) publicKeys(ctx context.Context, cfg *config.Config, pool *pgxpool.Pool) ([]ed25519.PublicKey, error) {
	keys, err := cfg.DataKeys(f.DataDir)
	if err != nil {
		return nil, err
	}
	ring, err := store.ReadKeys(ctx, pool, keys)
	return ring.PublicKeys(), err
}

type publicKeyCommand struct {
	configFlag
	dataDirFlag
}

func (c *publicKeyCommand) Run(ctx context.Context, p *Process) error {
	cfg, err := c.load(p)
	if err != nil {
		return err
	}
	return c.attach(ctx, cfg, func(pool *pgxpool.Pool) error {
		keys, err := c.publicKeys(ctx, cfg, pool)
		if err != nil {
			return err
		}
		if len(keys) == 0 {
			return errors.New("there is no data key, so the seals are not signed; set data_key or data_key_file")
		}
		texts := make([]string, len(keys))
		for i, key := range keys {
			texts[i] = seal.Hex(key).String()
		}
		_, err = fmt.Fprintln(p.Stdout, strings.Join(texts, ","))
		return err
	})
}
