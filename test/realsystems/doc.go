// Package realsystems tests undos on real servers, with the shipped templates. Each test acts through the guard's API or
// its MCP tools, and is judged by the server's own records. The tests have the build tag `external`, and need the scripts
// in .ci/install.d.
package realsystems
