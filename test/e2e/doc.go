// Package e2e holds only tests. They prove the guard's promises through its public API, on real PostgreSQL and
// a real HTTP business system, and force each race with a gate in that system.
package e2e
