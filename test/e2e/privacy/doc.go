// Package privacy tests that redacted and erased values are nowhere in what the guard stores, logs, sends or shows.
package privacy
