// Command schemagen writes the JSON Schemas of the guard's YAML files. Keys and types come from the structs that
// the files are read into, and descriptions from the tables in the docs. `go generate ./schemas` runs it as:
//
//	schemagen DOCS OUT
package main

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"reflect"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/saga/sagafile"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: schemagen DOCS OUT")
	}
	for _, file := range []struct {
		name, title string
		root        reflect.Type
	}{
		{"guard", "Guard configuration", reflect.TypeFor[config.Config]()},
		{"connector", "Guard connector", reflect.TypeFor[connector.File]()},
		{"saga", "Guard saga", sagafile.FileType},
	} {
		b := builder{docs: os.Args[1], definitions: map[string]*schema{}}
		root := b.object(file.root)
		root.Draft, root.Title, root.Type, root.Definitions = "http://json-schema.org/draft-07/schema#", file.title, []string{"object"}, b.definitions
		text, err := json.MarshalIndent(root, "", "  ")
		if err == nil {
			err = os.WriteFile(filepath.Join(os.Args[2], file.name+".schema.json"), append(text, '\n'), 0o600)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
