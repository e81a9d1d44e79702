package templates

import (
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/guard/schemas"
)

//go:embed guard.yaml
var configuration string

// ConfigFile is the name that Write gives the configuration.
const ConfigFile = "guard.yaml"

// Write puts a template's connector in dir, with a configuration and the schemas for editors. It replaces nothing:
// a connector of that name is an error, and any other file that exists is left unchanged. It returns the names that it wrote.
func Write(dir, name string) (written []string, err error) {
	text, err := Connector(name)
	if err != nil {
		return nil, err
	}
	create := func(file, text string, mode fs.FileMode) error {
		err := createFile(filepath.Join(dir, file), text, mode)
		if err == nil {
			written = append(written, file)
		}
		return err
	}
	optional := func(err error) error {
		if errors.Is(err, fs.ErrExist) {
			return nil
		}
		return err
	}

	connector := name + ".yaml"
	if err = create(connector, editorHint("connector")+text, 0o644); errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s exists, and nothing was written; move it away, or choose another folder with --dir", filepath.Join(dir, connector))
	} else if err != nil {
		return nil, err
	}
	config := strings.NewReplacer("SECRET_GOES_HERE", rand.Text()+rand.Text(), "CONNECTOR_GOES_HERE", connector).Replace(configuration)
	err = optional(create(ConfigFile, editorHint("guard")+config, 0o600))
	entries, _ := schemas.Files.ReadDir(".")
	for _, entry := range entries {
		schema, _ := schemas.Files.ReadFile(entry.Name())
		err = errors.Join(err, optional(create(filepath.Join("schemas", entry.Name()), string(schema), 0o644)))
	}
	return written, err
}

func editorHint(kind string) string {
	return "# yaml-language-server: $schema=schemas/" + kind + ".schema.json\n"
}

func createFile(path, text string, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
