package config

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"

	"example.com/guard/internal/platform/datakey"
)

// EmbeddedKeyFile returns the path of the embedded database's own data key.
func EmbeddedKeyFile(dataDir string) string { return filepath.Join(dataDir, "data.key") }

// DataKeys returns the current data key and then the previous ones, or none. The embedded database's own key comes last,
// so that configuring another rotates it.
func (cfg *Config) DataKeys(dataDir string) (keys []datakey.Key, err error) {
	add := func(key datakey.Key, failed error) { keys, err = append(keys, key), errors.Join(err, failed) }
	if cfg.DataKey != "" {
		add(datakey.Parse(cfg.DataKey))
	}
	if cfg.DataKeyFile != "" {
		add(datakey.ReadFile(cfg.DataKeyFile))
	}
	for _, text := range cfg.PreviousDataKeys {
		add(datakey.Parse(text))
	}
	for _, path := range cfg.PreviousDataKeyFiles {
		add(datakey.ReadFile(path))
	}
	if cfg.DatabaseURL == "" {
		if key, err := datakey.ReadFile(EmbeddedKeyFile(dataDir)); !errors.Is(err, fs.ErrNotExist) {
			add(key, err)
		}
	}
	return keys, err
}

// EnsureDataKey makes a key for an embedded database that has none.
func (cfg *Config) EnsureDataKey(dataDir string) error {
	if cfg.DatabaseURL != "" || cfg.DataKey != "" || cfg.DataKeyFile != "" {
		return nil
	}
	return datakey.EnsureFile(EmbeddedKeyFile(dataDir))
}

func (c *checker) dataKeys(cfg *Config, dir string) {
	text := func(key, text string) {
		_, err := datakey.Parse(text)
		c.require(err == nil, key, "%v", err)
	}
	file := func(key string, path *string) {
		if !filepath.IsAbs(*path) {
			*path = filepath.Join(dir, *path)
		}
		_, err := datakey.ReadFile(*path)
		c.require(err == nil, key, "%v", err)
	}
	// An empty variable must not turn encryption off.
	hasText, hasFile := c.root.Get("data_key") != nil, c.root.Get("data_key_file") != nil
	if hasText {
		text("data_key", cfg.DataKey)
	}
	if hasFile {
		file("data_key_file", &cfg.DataKeyFile)
	}
	c.require(!hasText || !hasFile, "data_key_file", "data_key is set too; keep one of the two")
	for i, previous := range cfg.PreviousDataKeys {
		text("previous_data_keys."+strconv.Itoa(i), previous)
	}
	for i := range cfg.PreviousDataKeyFiles {
		file("previous_data_key_files."+strconv.Itoa(i), &cfg.PreviousDataKeyFiles[i])
	}
	c.require(hasText || hasFile || len(cfg.PreviousDataKeys)+len(cfg.PreviousDataKeyFiles) == 0, "data_key",
		"previous keys need a current one; add data_key or data_key_file")
}
