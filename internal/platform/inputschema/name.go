package inputschema

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var notInName = regexp.MustCompile(`[^\w.-]+`)

// longestName leaves room for a number within the 64 characters that model providers allow.
const longestName = 60

// PropertyNames returns a different name for each of the originals that model providers take for a property of a tool.
// One that is such a name stays as it is, unless an earlier one has it.
func PropertyNames(originals []string) []string {
	names := make([]string, len(originals))
	for i, original := range originals {
		if original != "" && len(original) <= longestName && !notInName.MatchString(original) && !slices.Contains(names, original) {
			names[i] = original
		}
	}
	for i, original := range originals {
		if names[i] != "" {
			continue
		}
		base := cmp.Or(fmt.Sprintf("%.*s", longestName, strings.Trim(notInName.ReplaceAllString(original, "_"), "_")), "value")
		name := base
		for n := 2; slices.Contains(names, name); n++ {
			name = fmt.Sprintf("%s_%d", base, n)
		}
		names[i] = name
	}
	return names
}
