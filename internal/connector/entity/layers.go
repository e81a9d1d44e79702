package entity

import (
	_ "embed"
	"slices"
	"sync"

	"example.com/guard/internal/platform/yamlfile"
)

//go:embed conventions.yaml
var conventionsFile []byte

var conventions = sync.OnceValue(func() *yamlfile.Node {
	var root *yamlfile.Node
	if _, err := yamlfile.Parse("conventions.yaml", conventionsFile, nil, &root); err != nil {
		panic(err) // it is embedded, and every test of an entity reads it
	}
	return root.AsWritten()
})

// mergedByKey are the maps of an entity that a later layer adds to. It replaces any other value whole.
var mergedByKey = []string{
	"", "vars", "read", "search", "create", "update", "delete",
	"create.result", "update.result", "delete.result", "create.undo", "update.undo", "delete.undo",
}

// merge lays the layers over each other, the last on top. Null stays, since it also removes what would be derived.
func merge(layers ...*yamlfile.Node) (merged *yamlfile.Node) {
	for _, layer := range layers {
		if !layer.IsNull() {
			merged = overlay("", merged, shareWithVerbs(withoutEarlierFind(layer)))
		}
	}
	return merged
}

// withoutEarlierFind keeps a layer that says how to search, or what callers may search, from inheriting a search tool
// that knows nothing of that.
func withoutEarlierFind(layer *yamlfile.Node) *yamlfile.Node {
	search := layer.Get("search")
	if search.Get("find") != nil || search.Get("request") == nil && search.Get("reads") == nil {
		return layer
	}
	return layer.With("search", search.With("find", search.New(yamlfile.Null)))
}

// shareWithVerbs copies an entity's keys into its verbs, so that a later layer's general key beats an earlier one's
// particular key.
func shareWithVerbs(layer *yamlfile.Node) *yamlfile.Node {
	for _, verb := range verbs {
		own := layer.Get(string(verb))
		for _, key := range sharedKeys {
			shared := layer.Get(key)
			if shared != nil && own.IsNull() {
				own = layer.New(yamlfile.Map)
			}
			if shared != nil && own.Kind == yamlfile.Map && own.Get(key) == nil {
				own = own.With(key, shared)
			}
		}
		if own != nil {
			layer = layer.With(string(verb), own)
		}
	}
	return layer
}

func overlay(path string, below, above *yamlfile.Node) *yamlfile.Node {
	switch {
	case below == nil || below.Kind != above.Kind:
		return above
	case path == "stamped" && above.Kind == yamlfile.List:
		return above.New(yamlfile.List, slices.Concat(below.Items, above.Items)...)
	case above.Kind != yamlfile.Map || !slices.Contains(mergedByKey, path):
		return above
	}
	merged := above.New(yamlfile.Map, below.Items...)
	if path != "" {
		path += "."
	}
	for _, item := range above.Items {
		merged = merged.With(item.Key, overlay(path+item.Key, below.Get(item.Key), item))
	}
	return merged
}
