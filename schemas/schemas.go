// Package schemas publishes JSON Schemas of guard.yaml, connector files and saga files, for editors.
// They are generated from the types that those files are read into.
package schemas

import "embed"

//go:generate go run ../tools/schemagen ../docs .

// Files holds guard.schema.json, connector.schema.json and saga.schema.json.
//
//go:embed *.schema.json
var Files embed.FS
