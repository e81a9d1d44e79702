// Package sagas holds only tests: sagas run through the public API against the shop's services, on real
// PostgreSQL and JetStream, while processes are killed and the broker is restarted.
package sagas
