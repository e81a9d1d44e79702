package simulation

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// patch is a JSON merge patch of a record: it sets the fields that it names, and null clears one.
type patch struct {
	named fieldSet
	to    values
}

func (p patch) with(f field, value int) patch {
	p.named, p.to[f] = p.named|1<<f, value
	return p
}

func (p patch) onto(v values) values {
	for f := range fieldCount {
		if p.named.has(f) {
			v[f] = p.to[f]
		}
	}
	return v
}

func (p patch) String() string {
	var all []string
	for f := range fieldCount {
		if p.named.has(f) {
			all = append(all, fmt.Sprintf("%s=%d", f, p.to[f]))
		}
	}
	return strings.Join(all, " ")
}

// MarshalJSON writes the fields that an agent may name.
func (p patch) MarshalJSON() ([]byte, error) {
	object := map[string]any{}
	if p.named.has(qty) {
		object["qty"] = p.to[qty]
	}
	if p.named.has(discount) {
		if object["discount"] = nil; p.to[discount] != 0 {
			object["discount"] = p.to[discount]
		}
	}
	if p.named.has(city) {
		object["ship"] = map[string]string{"city": cityName(p.to[city])}
	}
	return json.Marshal(object)
}

// UnmarshalJSON skips the names that a caller cannot write.
func (p *patch) UnmarshalJSON(raw []byte) error {
	var object map[string]any
	err := json.Unmarshal(raw, &object)
	if ship, named := object["ship"]; named {
		inner, isObject := ship.(map[string]any)
		if !isObject {
			inner = map[string]any{"city": nil, "floor": nil}
		}
		for name, value := range inner {
			object["ship."+name] = value
		}
	}
	for f := range fieldCount {
		if value, named := object[f.String()]; named {
			*p = p.with(f, numberIn(value))
		}
	}
	return err
}

func numberIn(value any) int {
	switch value := value.(type) {
	case float64:
		return int(value)
	case string:
		if n, err := strconv.Atoi(value); err == nil {
			return n
		}
		return garbage
	case []any: // the lines
		if len(value) == 1 {
			line, _ := value[0].(map[string]any)
			return numberIn(line["count"])
		}
	}
	return 0
}
