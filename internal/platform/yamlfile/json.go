package yamlfile

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// JSON returns the value as JSON, with keys in file order.
func (n *Node) JSON() json.RawMessage {
	return n.appendJSON(nil, func(n *Node) string { return n.Text })
}

// UnexpandedJSON is JSON with each ${NAME} as it was written, so that it can be stored without the secrets that
// variables hold. FromJSON and Expand turn it into the same value again.
func (n *Node) UnexpandedJSON() json.RawMessage {
	return n.appendJSON(nil, func(n *Node) string {
		if n.unexpanded != "" {
			return n.unexpanded
		}
		return n.Text
	})
}

func (n *Node) appendJSON(out []byte, text func(*Node) string) []byte {
	switch n.Kind {
	case Null:
		return append(out, "null"...)
	case Bool, Number:
		return append(out, n.Text...)
	case String:
		return appendQuoted(out, text(n))
	case List, Map:
	}
	brackets := "[]"
	if n.Kind == Map {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, item := range n.Items {
		if i > 0 {
			out = append(out, ',')
		}
		if n.Kind == Map {
			out = append(appendQuoted(out, item.Key), ':')
		}
		out = item.appendJSON(out, text)
	}
	return append(out, brackets[1])
}

func appendQuoted(out []byte, text string) []byte {
	quoted, _ := json.Marshal(text)
	return append(out, quoted...)
}

// FromJSON reads a value that was stored as JSON, and expands no variable. name stands for the file in errors.
func FromJSON(name string, raw json.RawMessage) (*Node, error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	return readNode(decoder, name)
}

func readNode(decoder *json.Decoder, file string) (*Node, error) {
	token, err := decoder.Token()
	n := &Node{File: file, Text: fmt.Sprint(token)}
	switch token.(type) {
	case bool:
		n.Kind = Bool
	case json.Number:
		n.Kind = Number
	case string:
		n.Kind = String
	case json.Delim:
		n.Kind = List
		if n.Text == "{" {
			n.Kind = Map
		}
		err = readItems(decoder, n)
	}
	return n, err
}

func readItems(decoder *json.Decoder, n *Node) error {
	for decoder.More() {
		var key string
		if n.Kind == Map {
			token, err := decoder.Token()
			if err != nil {
				return err
			}
			key = fmt.Sprint(token)
		}
		item, err := readNode(decoder, n.File)
		if err != nil {
			return err
		}
		item.Key = key
		n.Items = append(n.Items, item)
	}
	_, err := decoder.Token()
	return err
}
