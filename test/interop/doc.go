// Package interop runs other people's programs against a guard: the official MCP clients and conformance
// checks, Microsoft's Azure Tables client, and the examples. It holds only tests.
package interop
