package i18n

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

func names(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(placeholder.FindAllString(text, -1))))
}

func TestLanguagesHaveTheSameTexts(t *testing.T) {
	for _, a := range Languages {
		for _, b := range Languages {
			for key, text := range a.texts {
				if strings.HasSuffix(key, ".one") {
					continue
				}
				// A language may name the system where another cannot begin a sentence with it.
				extra := slices.DeleteFunc(names(text), func(name string) bool { return name == "{system}" || strings.Contains(b.texts[key], name) })
				if !b.Has(key) || len(extra) > 0 {
					t.Errorf("%s lacks %s, or its %v", b.Tag, key, extra)
				}
			}
		}
	}
}

func TestTemplatesNameOnlyTextsThatExist(t *testing.T) {
	pages, _ := filepath.Glob("../templates/*.html")
	parts, _ := filepath.Glob("../templates/parts/*.html")
	found := 0
	for _, file := range append(pages, parts...) {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, use := range regexp.MustCompile(`[{(]t "([^"]+)"`).FindAllStringSubmatch(string(text), -1) {
			if found++; !Languages[0].Has(use[1]) {
				t.Errorf("%s: there is no text %s", file, use[1])
			}
		}
	}
	if found == 0 {
		t.Error("found no use")
	}
}

func TestChoose(t *testing.T) {
	for _, c := range []struct{ picked, accepted, want Tag }{
		{"", "", "en"}, {"", "zh-CN,zh;q=0.9", "zh-Hans"}, {"", "zh;q=0.1, en-GB", "en"}, {"en", "zh", "en"}, {"nonsense", "de, zh", "zh-Hans"}, {"", ";;", "en"},
	} {
		if got := Choose(c.picked, string(c.accepted)).Tag; got != c.want {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}

func TestRelativeTime(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Second: "just now", -59*time.Minute - 50*time.Second: "an hour ago", 4*time.Hour - time.Second: "in 4 hours", -50 * time.Hour: "2 days ago",
	} {
		if got := Languages[0].RelativeTime(d); got != want {
			t.Errorf("%s gave %q", d, got)
		}
	}
}
