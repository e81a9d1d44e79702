package expr

import "testing"

// The count decides whether a replacement may run, so it must not fall short of what the real search finds.
func FuzzCountMatches(f *testing.F) {
	for _, source := range []string{``, `a*`, `^a`, `(?m)^.`, `\b`, `\Ba`, `a.*b|a`, `$`, `(é)|b`, `\Qa`, `(?i)A|`} {
		f.Add(source, "aa é\nab a")
	}
	f.Fuzz(func(t *testing.T, source, s string) {
		m := &meter{spent: unlimited}
		p, err := compilePattern(m, source)
		if err != nil {
			return
		}
		found, want := p.FindAllString(s, -1), 0
		for _, match := range found {
			want += len(match)
		}
		if matches, size := p.countMatches(m, s); matches < len(found) || size < want {
			t.Errorf("%q in %q: counted %d matches of %d bytes, want %d of %d", source, s, matches, size, len(found), want)
		}
	})
}
