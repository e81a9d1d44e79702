// Package architecture holds only tests. They check the source for the rules that the compiler cannot: that imports
// point one way, and that a stored record changes only through its transaction.
package architecture
