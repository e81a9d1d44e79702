package yamlfile

import (
	"fmt"
	"strconv"
)

// Kind is the JSON type of a Node.
type Kind int

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

// Node is a parsed value and its place, with aliases and variables resolved.
type Node struct {
	Kind Kind
	// Text is a scalar as it was written, so a number keeps every digit.
	Text string
	// Items are a list's elements or a map's values, in file order.
	Items []*Node
	// Key is set on a map's values.
	Key  string
	File string
	Line int

	path string
	// unexpanded is a string as it was written, before its variables were expanded.
	unexpanded string
	unset      string // the first variable in Text that has no value
}

// Get returns the value of a map's key, or nil. It may be called on nil.
func (n *Node) Get(key string) *Node {
	if n == nil || n.Kind != Map {
		return nil
	}
	for _, item := range n.Items {
		if item.Key == key {
			return item
		}
	}
	return nil
}

// At follows map keys and list indexes as far as they exist, so that an error lands on the nearest line.
func (n *Node) At(path ...string) *Node {
	for _, step := range path {
		next := n.Get(step)
		if i, err := strconv.Atoi(step); err == nil && n.Kind == List && i >= 0 && i < len(n.Items) {
			next = n.Items[i]
		}
		if next == nil {
			break
		}
		n = next
	}
	return n
}

// Errorf returns an *Error at the node's line that begins with the node's path, such as auth.issuer.
func (n *Node) Errorf(format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	if n.path != "" {
		message = n.path + ": " + message
	}
	return &Error{File: n.File, Line: n.Line, Message: message}
}

func (n *Node) checkVariables() error {
	if n.unset != "" {
		return n.Errorf("the environment variable %s is not set; set it, or give a default as ${%[1]s:-value}", n.unset)
	}
	for _, item := range n.Items {
		if err := item.checkVariables(); err != nil {
			return err
		}
	}
	return nil
}
