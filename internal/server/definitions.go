package server

import (
	"context"
	"crypto/sha256"
	"os"
	"slices"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/saga/sagafile"
)

// Definitions are the connectors and sagas that a configuration names.
type Definitions struct {
	Connectors *connector.Set
	Sagas      *sagafile.Set
}

// LoadDefinitions reads and validates the connector and saga files. It makes no network call.
func LoadDefinitions(cfg *config.Config, env yamlfile.Env) (d Definitions, err error) {
	if d.Connectors, err = connector.Load(cfg.Connectors, env); err != nil {
		return d, err
	}
	for _, system := range d.Connectors.Systems() {
		if err := system.CheckClaims(cfg.Auth.TemplateClaims); err != nil {
			return d, err
		}
	}
	d.Sagas, err = sagafile.Load(cfg.Sagas, env, d.Connectors)
	return d, err
}

// Reload reads the connector and saga files again. If one is broken, all stay as they were.
func (rep *Replica) Reload() error {
	d, err := LoadDefinitions(rep.cfg, rep.opts.Env)
	if err != nil {
		rep.log.Error("reload refused; the connectors and sagas stay as they were", "error", err)
		return err
	}
	rep.engine.Reload(d.Connectors)
	rep.sagas.Store(d.Sagas)
	rep.log.Info("reloaded", "systems", len(d.Connectors.Systems()), "sagas", len(d.Sagas.All()))
	return nil
}

// watchEvery is how often the files are compared with what was loaded.
const watchEvery = time.Second

// watchDefinitions reloads once the files have changed and then stayed the same, so that it does not load a
// file that is half saved. Comparing contents also sees a mounted ConfigMap's swap.
func (rep *Replica) watchDefinitions(ctx context.Context) {
	watched := rep.watchedFiles()
	loaded := fingerprint(watched)
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	for previous := loaded; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now := fingerprint(watched)
		if now != loaded && now == previous {
			watched = rep.watchedFiles()
			now = fingerprint(watched)
			loaded = now
			_ = rep.Reload() // it logs
		}
		previous = now
	}
}

// watchedFiles returns paths and patterns. It parses the connectors, so it is called only when one has changed.
func (rep *Replica) watchedFiles() []string {
	watched := slices.Concat(rep.cfg.Connectors, rep.cfg.Sagas)
	for _, path := range rep.cfg.Connectors {
		watched = append(watched, connector.Includes(path, rep.opts.Env)...)
	}
	return watched
}

func fingerprint(watched []string) (sum [sha256.Size]byte) {
	for _, pattern := range watched {
		for _, path := range connector.Matching(pattern) {
			text, _ := os.ReadFile(path) // a missing file is a change, and Reload reports it
			sum = sha256.Sum256(append(sum[:], text...))
		}
	}
	return sum
}
