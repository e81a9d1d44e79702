package expr

import (
	"io"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode/utf8"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// pattern is a regular expression whose searches are charged by the text that they really read. No bound from lengths
// alone would do: finding every match is usually linear, but can read the rest of the text again for each.
type pattern struct {
	*regexp.Regexp
	// resumed gives the same after any one character, with the match as its first group. That character gives ^ and
	// \b their context when a search goes on in the middle of a text.
	resumed func() (*regexp.Regexp, error)
	// compileCost is for compiling it once, and runeCost for reading one character with it.
	compileCost, runeCost cost
}

// wideRange finds a range of characters that may reach past ASCII. Ignoring case, the parser visits each of them.
var wideRange = regexp.MustCompile(`-(\\x\{|[^\x00-\x7f])`)

// compilePattern charges before each step, since a short pattern can stand for a large program.
func compilePattern(m *meter, source string) (*pattern, error) {
	const unicodeClassCost, wideRangeCost, instructionsPerUnit, groupsPerCopy = 8 << 10, 64 << 10, 8, 16
	before := m.spent
	m.spend(mapCost + cost(len(source))*itemCost + cost(strings.Count(source, `\p`)+strings.Count(source, `\P`))*unicodeClassCost)
	if strings.Contains(source, "(?") {
		m.spend(cost(len(wideRange.FindAllStringIndex(source, -1))) * wideRangeCost)
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	size := instructions(tree)
	m.spend(cost(size) * entryCost)
	p := &pattern{compileCost: m.spent - before, runeCost: cost((1 + size/instructionsPerUnit) * (1 + tree.MaxCap()/groupsPerCopy))}
	p.resumed = sync.OnceValues(func() (*regexp.Regexp, error) {
		if re, err := regexp.Compile(`(?s:.)(` + source + `)`); err == nil {
			return re, nil
		}
		return regexp.Compile(`(?s:.)(` + source + `\E)`) // it ends inside \Q
	})
	p.Regexp, err = regexp.Compile(source)
	return p, err
}

// instructions estimates the size of the compiled program.
func instructions(re *syntax.Regexp) int {
	size := 1
	for _, sub := range re.Sub {
		size += instructions(sub)
	}
	switch re.Op {
	case syntax.OpLiteral:
		return len(re.Rune)
	case syntax.OpRepeat:
		return size * max(re.Min, re.Max, 1)
	default:
		return size
	}
}

type chargedText struct {
	strings.Reader
	meter    *meter
	runeCost cost
}

func (t *chargedText) ReadRune() (rune, int, error) {
	t.meter.spend(t.runeCost)
	return t.Reader.ReadRune()
}

func (p *pattern) reader(m *meter, s string) io.RuneReader {
	return &chargedText{*strings.NewReader(s), m, p.runeCost}
}

// countMatches searches as CEL's functions will, and returns the number of matches and their total size.
func (p *pattern) countMatches(m *meter, s string) (matches, size int) {
	resumed, err := p.resumed()
	if err != nil {
		m.stop("the pattern of %s is too complex", m.doing)
	}
	for from, found := 0, p.FindReaderIndex(p.reader(m, s)); found != nil; {
		m.spend(itemCost + cost(p.NumSubexp())*2*stepCost)
		matches, size = matches+1, size+found[1]-found[0]
		if from += found[1]; found[0] < found[1] { // else the character after an empty match is skipped
			_, width := utf8.DecodeLastRuneInString(s[:from])
			from -= width
		}
		if found = resumed.FindReaderSubmatchIndex(p.reader(m, s[from:])); found != nil {
			found = found[2:4]
		}
	}
	return matches, size
}

// regexFunction is a function whose arguments begin with a text and a pattern. library is CEL's implementation.
type regexFunction func(m *meter, p *pattern, args []ref.Val, library func([]ref.Val) ref.Val) ref.Val

const matchesFunction = "matches"

// regexFunctions search once under the meter. All but the first then leave the result to CEL, which compiles again.
var regexFunctions = map[string]regexFunction{
	matchesFunction: func(m *meter, p *pattern, args []ref.Val, _ func([]ref.Val) ref.Val) ref.Val {
		return types.Bool(p.MatchReader(p.reader(m, stringAt(args, 0))))
	},
	"regex.extract": func(m *meter, p *pattern, args []ref.Val, library func([]ref.Val) ref.Val) ref.Val {
		m.spend(p.compileCost)
		p.FindReaderIndex(p.reader(m, stringAt(args, 0)))
		return library(args)
	},
	"regex.extractAll": func(m *meter, p *pattern, args []ref.Val, library func([]ref.Val) ref.Val) ref.Val {
		m.spend(p.compileCost)
		p.countMatches(m, stringAt(args, 0))
		return library(args)
	},
	"regex.replace": func(m *meter, p *pattern, args []ref.Val, library func([]ref.Val) ref.Val) ref.Val {
		m.spend(p.compileCost)
		s, with := stringAt(args, 0), stringAt(args, 2)
		matches, matched := p.countMatches(m, s)
		inserted := atMost(matches, args, 3) * len(with)
		// A group that the replacement names is at most its whole match.
		m.allow(len(s) - matched + inserted + strings.Count(with, `\`)*matched)
		m.spend(cost(inserted))
		return library(args)
	},
}
