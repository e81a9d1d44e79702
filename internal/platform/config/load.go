package config

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/guard/internal/platform/yamlfile"
)

// Load reads and checks a guard.yaml. An error gives the file, the line and a remedy, and repeats no secret.
func Load(path string, env yamlfile.Env) (*Config, error) {
	cfg := Default()
	root, err := yamlfile.Load(path, env, &cfg)
	if err != nil {
		return nil, err
	}
	c := &checker{root: root}
	c.service(&cfg)
	c.dataKeys(&cfg, filepath.Dir(path))
	c.auth(cfg.Auth)
	c.limits(cfg.Limits)
	c.console(&cfg)
	c.webhooks(cfg.Webhooks)
	c.resolve("connectors", cfg.Connectors, filepath.Dir(path))
	c.resolve("sagas", cfg.Sagas, filepath.Dir(path))
	if err := c.err(); err != nil {
		return nil, err
	}
	cfg.PublicURL = strings.TrimRight(cfg.PublicURL, "/")
	if cfg.Limits.TenantBurst == 0 {
		cfg.Limits.TenantBurst = int(math.Ceil(min(cfg.Limits.TenantRate, math.MaxInt32)))
	}
	return &cfg, nil
}

// resolve makes each path relative to dir, in place, and checks that it names a file, once.
func (c *checker) resolve(key string, paths []string, dir string) {
	for i, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		paths[i] = filepath.Clean(path)
		at := key + "." + strconv.Itoa(i)
		info, err := os.Stat(path)
		c.require(err == nil && !info.IsDir(), at, "no file can be read at %s; paths are relative to this file", path)
		c.require(!slices.Contains(paths[:i], paths[i]), at, "this file is listed twice; keep one of the two")
	}
}
