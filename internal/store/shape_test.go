package store

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
)

// keys lists a type's JSON keys at every depth, each with its kind.
func keys(path string, t reflect.Type) (lines []string) {
	for slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, t.Kind()) {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t.PkgPath() == "time" {
		return []string{path + " " + t.Kind().String()}
	}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Anonymous:
			lines = append(lines, keys(path, field.Type)...)
		case field.IsExported() && name != "-":
			lines = append(lines, keys(path+"."+name, field.Type)...)
		}
	}
	return lines
}

// A replica can refuse a newer document only if the format rose with its fields.
func TestAFormatsFieldsNeverChange(t *testing.T) {
	for file, lines := range map[string][]string{
		fmt.Sprintf("task-%d", taskFormat): slices.Concat(keys("header", reflect.TypeFor[task.Header]()), keys("write", reflect.TypeFor[task.Write]()),
			keys("evidence", reflect.TypeFor[storedEvidence]()), keys("handoff", reflect.TypeFor[task.Handoff]())),
		fmt.Sprintf("policy-%d", policyFormat): keys("policy", reflect.TypeFor[access.Policy]()),
		fmt.Sprintf("batch-%d", batchFormat):   keys("batch", reflect.TypeFor[task.Batch]()),
	} {
		slices.Sort(lines)
		path := "testdata/" + file + ".txt"
		pinned, _ := os.ReadFile(path) // a missing file is reported as a difference
		if got := strings.Join(lines, "\n") + "\n"; got != strings.ReplaceAll(string(pinned), "\r\n", "\n") {
			t.Errorf("The stored fields are not those in %s. If that format is released, raise it. Then save this as its file:\n%s", path, got)
		}
	}
}
