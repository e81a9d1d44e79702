package service

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
)

// Metadata is stored with every action that has it, so it is small.
const (
	maxMetadata      = 16
	maxMetadataValue = 1024
)

var metadataKey = regexp.MustCompile(`^[\w.-]{1,64}$`)

// checkOrigin checks what a caller says of why a write is made.
func (s *Service) checkOrigin(metadata map[string]string, onBehalfOf string) error {
	if len(metadata) > maxMetadata {
		return refusal.Field("metadata", "`metadata` has %d keys, and may have %d.", len(metadata), maxMetadata)
	}
	for key, value := range metadata {
		switch {
		case !metadataKey.MatchString(key):
			return refusal.Field("metadata", "%.80q cannot be a key of `metadata`.", key).Try("Use up to 64 letters, digits, _, . and -.")
		case utf8.RuneCountInString(value) > maxMetadataValue || !isPlainText(value):
			return refusal.Field("metadata."+key, "The value has more than %d characters, holds a control character or is not UTF-8.", maxMetadataValue)
		}
	}
	if onBehalfOf == "" {
		return nil
	}
	return s.checkID("on_behalf_of", onBehalfOf)
}

// originFilter reads a list's `metadata`, each as KEY=VALUE, and its `on_behalf_of`.
func originFilter(pairs []string, onBehalfOf string) (task.Origin, error) {
	o := task.Origin{Metadata: map[string]string{}, OnBehalfOf: onBehalfOf}
	for _, pair := range pairs {
		key, value, found := strings.Cut(pair, "=")
		if _, repeated := o.Metadata[key]; !found || repeated || !metadataKey.MatchString(key) {
			return o, refusal.New(refusal.Malformed, "invalid_filter", "%.80q is not KEY=VALUE, or repeats a key.", pair).In("metadata")
		}
		o.Metadata[key] = value
	}
	return o, checkName("on_behalf_of", onBehalfOf)
}
