package mcpserver

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/guard/internal/platform/jsonvalue"
)

const (
	// maxReadBytes bounds what a read puts in a model's context: some 8,000 tokens.
	maxReadBytes = 32 << 10
	// maxCutDepth bounds how often a large value is measured.
	maxCutDepth = 6
	// leastCut is the room below which a part of a value is not worth showing.
	leastCut = 256
)

// cutter shortens JSON by whole list items and fields, and notes what it leaves out.
type cutter struct {
	left  []string
	depth int
}

func (c *cutter) note(path, format string, args ...any) {
	c.left = append(c.left, fmt.Sprintf("%.120s: ", path)+fmt.Sprintf(format, args...))
}

func (c *cutter) notes() []string {
	if more := len(c.left) - pageSize; more > 0 {
		return append(head(c.left), fmt.Sprintf("and %d more", more))
	}
	return c.left
}

func sizeOf(value any) int { return len(jsonvalue.Must(value)) }

// fit returns as much of the value as takes no more than the room, and its size. The size is 0 if nothing is left.
func (c *cutter) fit(path string, value any, room int) (_ any, size int) {
	if size = sizeOf(value); size <= room {
		return value, size
	}
	c.depth++
	defer func() { c.depth-- }()
	if c.depth <= maxCutDepth && room >= leastCut {
		switch v := value.(type) {
		case []any:
			return c.fitList(path, v, room)
		case map[string]any:
			return c.fitFields(path, v, room)
		case string:
			// A field's text is never cut, since it could be written back. A whole answer is a list of lines.
			if c.depth == 1 {
				return c.fitLines(path, v, room)
			}
		}
	}
	c.note(path, "all %d bytes", size)
	return nil, 0
}

// fitList keeps the first items. It cuts an item only where it could otherwise show none.
func (c *cutter) fitList(path string, items []any, room int) (any, int) {
	kept, size := []any{}, len("[]")
	for _, item := range items {
		next := size + sizeOf(item) + len(",")
		if next > room {
			break
		}
		kept, size = append(kept, item), next
	}
	if len(kept) == 0 {
		if first, n := c.fit(path+".0", items[0], room-size); n > 0 {
			kept, size = append(kept, first), size+n
		}
	}
	if len(kept) < len(items) {
		c.note(path, "the last %d of %d items", len(items)-len(kept), len(items))
	}
	return kept, size
}

// fitFields keeps the smallest fields first, so that ids, counts and cursors survive.
func (c *cutter) fitFields(path string, fields map[string]any, room int) (any, int) {
	sizes := make(map[string]int, len(fields))
	for name, value := range fields {
		sizes[name] = sizeOf(name) + sizeOf(value)
	}
	kept, size := map[string]any{}, len("{}")
	for _, name := range slices.SortedFunc(maps.Keys(fields), func(a, b string) int { return cmp.Or(sizes[a]-sizes[b], cmp.Compare(a, b)) }) {
		key := sizeOf(name) + len(":,")
		if value, n := c.fit(path+"."+name, fields[name], room-size-key); n > 0 {
			kept[name], size = value, size+key+n
		}
	}
	return kept, size
}

func (c *cutter) fitLines(path, text string, room int) (any, int) {
	end, size := 0, len(`""`)
	for line := range strings.Lines(text) {
		next := size + sizeOf(line) - len(`""`)
		if next > room {
			break
		}
		end, size = end+len(line), next
	}
	c.note(path, "the last %d of %d bytes", len(text)-end, len(text))
	return text[:end], size
}
