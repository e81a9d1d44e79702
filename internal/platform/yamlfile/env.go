package yamlfile

import (
	"errors"
	"regexp"
	"strings"
)

// Env looks up an environment variable, as os.LookupEnv does. A nil Env has none.
type Env func(string) (string, bool)

var variable = regexp.MustCompile(`^\$\{([A-Za-z_]\w*)(:-[^}]*)?\}`)

// Expand replaces the variables in every string of a value that has not been expanded yet.
func (n *Node) Expand(env Env) (err error) {
	if n.Kind == String {
		n.unexpanded = n.Text
		if n.Text, n.unset, err = env.expand(n.Text); err != nil {
			return n.Errorf("%v", err)
		}
	}
	for _, item := range n.Items {
		if err := item.Expand(env); err != nil {
			return err
		}
	}
	return nil
}

// expand replaces ${NAME} and ${NAME:-default} once; what a variable holds is never expanded again.
func (env Env) expand(text string) (expanded, unset string, err error) {
	var out strings.Builder
	for {
		at := strings.Index(text, "${")
		if at < 0 {
			return out.String() + text, unset, nil
		}
		before, rest := text[:at], text[at:]
		match := variable.FindStringSubmatch(rest)
		switch {
		case strings.HasPrefix(rest, "${{"): // a dollar sign before a template
			out.WriteString(before + "${")
			text = rest[2:]
		case strings.HasSuffix(before, "$"):
			out.WriteString(before + "{")
			text = rest[2:]
		case match == nil:
			return "", "", errors.New("${ does not begin a variable; write ${NAME} or ${NAME:-default}, or $${ for a literal ${")
		default:
			value, ok := env.lookup(match[1], match[2])
			if !ok && unset == "" {
				unset = match[1]
			}
			out.WriteString(before + value)
			text = rest[len(match[0]):]
		}
	}
}

func (env Env) lookup(name, fallback string) (value string, ok bool) {
	if env != nil {
		value, ok = env(name)
	}
	if value == "" && fallback != "" {
		return strings.TrimPrefix(fallback, ":-"), true
	}
	return value, ok
}
