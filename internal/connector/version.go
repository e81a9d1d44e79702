package connector

import (
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/guard/internal/wire"
)

// maxIdentifier bounds an object id or a version, which are stored in indexes.
const maxIdentifier = 1024

// tagList matches a list of ETags or wildcards. If-Match would accept any member of it.
var tagList = regexp.MustCompile(`"\s*,[\s,]*((W/)?"|\*)|^\s*\*\s*,|,\s*\*\s*(,|$)`)

// CheckVersion says why a write may not be pinned to the version. Such a version would turn the system's check off.
func (s *System) CheckVersion(v wire.Version) error {
	weak := strings.HasPrefix(v.Text, "W/")
	switch bare := strings.Trim(strings.TrimPrefix(v.Text, "W/"), `", `); {
	case bare == "" || v.Text == "null":
		return errors.New("the version is missing, empty or null")
	case bare == "*" || tagList.MatchString(v.Text):
		return errors.New("the version is * or a list, which would match more than one state")
	case !storable(v.Text):
		return errors.New("the version is too long or holds control characters")
	case weak && !s.WeakETags:
		return errors.New("the version is a weak ETag, and the connector does not say `weak_etags: true`")
	}
	return nil
}

func storable(s string) bool {
	return len(s) <= maxIdentifier && utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl)
}
