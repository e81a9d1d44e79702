package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/guard/internal/platform/config"
)

const aDataKey = "a data key of thirty-two characters"

func withKeys(t *testing.T, lines, keyFile string) (*config.Config, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"guard.yaml": "auth: { issuer: i, audience: a, hs256_secret: s }\n" + lines, "key": keyFile} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return config.Load(filepath.Join(dir, "guard.yaml"), func(name string) (string, bool) { return "", name == "EMPTY" })
}

func keysOf(t *testing.T, lines, keyFile, dataDir string) string {
	t.Helper()
	cfg, err := withKeys(t, lines, keyFile)
	if err == nil {
		err = cfg.EnsureDataKey(dataDir)
	}
	if err != nil {
		t.Fatal(err)
	}
	keys, err := cfg.DataKeys(dataDir)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Trim(fmt.Sprint(keys), "[]")
}

func TestAKeyFileAsPeopleSaveItIsTheSameKey(t *testing.T) {
	inline := keysOf(t, "data_key: "+aDataKey, "", t.TempDir())
	if saved := keysOf(t, "data_key_file: key", "\ufeff"+aDataKey+"\r\n\r\n", t.TempDir()); saved != inline || inline == "" || strings.Contains(inline, aDataKey) {
		t.Errorf("the file gives %s, and the text %s", saved, inline)
	}
}

func TestTheEmbeddedDatabaseMakesOneKeyAndRotatesFromIt(t *testing.T) {
	dir := t.TempDir()
	own := keysOf(t, "", "", dir)
	if info, err := os.Stat(filepath.Join(dir, "data.key")); err != nil || info.Mode().Perm() != 0o600 || keysOf(t, "", "", dir) != own || keysOf(t, "", "", t.TempDir()) == own {
		t.Errorf("its key is not private, lasting and its own: %v", err)
	}
	if got := keysOf(t, "data_key: "+aDataKey, "", dir); got == own || !strings.HasSuffix(got, own) {
		t.Errorf("with a configured key it has %s", got)
	}
	if got := keysOf(t, "database_url: postgres://db/guard", "", dir); got != "" {
		t.Errorf("another database has %s", got)
	}
}

func TestABadDataKeyIsRefusedWithoutBeingRepeated(t *testing.T) {
	for lines, want := range map[string]string{
		"data_key: hunter2":                                         "32 random characters",
		"data_key: ${EMPTY}":                                        "32 random characters",
		"data_key: ${UNSET}":                                        "UNSET",
		"data_key_file: key":                                        "32 random characters",
		"data_key_file: missing":                                    "no such file",
		"data_key: " + aDataKey + "\ndata_key_file: key":            "keep one of the two",
		"previous_data_keys: [" + aDataKey + "]":                    "need a current one",
		"data_key: " + aDataKey + "\nprevious_data_keys: [hunter2]": "guard.yaml:3",
	} {
		if _, err := withKeys(t, lines, "hunter2"); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", lines, err)
		}
	}
}
