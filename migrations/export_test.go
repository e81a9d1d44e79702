package migrations

import (
	"maps"
	"slices"
)

// Decided returns the names of everything that has a decision on the serving role's rights.
func Decided() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(relations)), maps.Keys(functions))
}
