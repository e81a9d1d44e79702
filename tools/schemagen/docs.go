package main

import (
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	code = regexp.MustCompile("`([^`]+)`")
	link = regexp.MustCompile(`\[([^\]]+)\]\([^)]+\)`)
)

// descriptions reads a page's tables under the headings, or under all if there are none. A row's first cell names
// its keys and its last describes them. The first row for a key wins.
func descriptions(dir, page string, headings []string) map[string]string {
	described := map[string]string{}
	if page == "" {
		return described
	}
	text, err := os.ReadFile(filepath.Join(dir, page))
	if err != nil {
		log.Fatal(err)
	}
	wanted := len(headings) == 0
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "##") && len(headings) > 0 {
			wanted = slices.Contains(headings, strings.Trim(line, "# \r\n"))
		}
		if !wanted || !strings.HasPrefix(line, "|") {
			continue
		}
		cells := strings.Split(strings.Trim(line, "| \r\n"), " | ")
		for _, key := range code.FindAllStringSubmatch(cells[0], -1) {
			if described[key[1]] == "" && len(cells) > 1 {
				described[key[1]] = link.ReplaceAllString(strings.TrimLeft(cells[len(cells)-1], "| "), "$1")
			}
		}
	}
	return described
}
