package realservers

import (
	"os"
	"path/filepath"
	"testing"
)

// MCPServer returns a program that runs an official MCP server, such as filesystem, on the installed Node.
func MCPServer(t testing.TB, name string) string {
	t.Helper()
	node := cached(t, "agents.sh", "agents-node/bin/node")
	server := cached(t, "mcp-servers.sh", "../test/realsystems/mcpservers/node_modules/.bin/mcp-server-"+name)
	dir := t.TempDir()
	script, program := filepath.Join(dir, "script"), filepath.Join(dir, name)
	if err := os.WriteFile(script, []byte("#!/bin/sh\nexec '"+node+"' '"+server+"' \"$@\"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	copyFile(t, script, program, 0o700)
	return program
}
