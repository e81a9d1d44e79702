// Package mcpsystems tests a guard whose system is an MCP server that it runs as a child process.
package mcpsystems
