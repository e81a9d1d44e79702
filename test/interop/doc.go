// Package interop runs third-party programs against a guard, to catch what the project's own clients would not: the
// official MCP clients and conformance checks, and Microsoft's Azure Tables client. It also runs the examples. It
// holds only tests; those that need Node or Python have the build tag `external`.
package interop
