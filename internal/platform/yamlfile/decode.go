package yamlfile

import (
	"encoding"
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Decode fills what into points to from a node that was kept for later.
func Decode[T any](n *Node, into *T) error { return decode(n, reflect.ValueOf(into).Elem(), false) }

func decode(n *Node, v reflect.Value, optional bool) error {
	switch {
	case v.Type() == reflect.TypeFor[*Node]():
		v.Set(reflect.ValueOf(n))
		return n.checkVariables()
	case n.unset != "" && !optional:
		return n.checkVariables()
	case n.Kind == Null, optional && n.Kind == String && n.Text == "":
		return nil
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes(n.JSON())
		return n.checkVariables()
	}
	if u, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok && n.Kind < List {
		if err := u.UnmarshalText([]byte(n.Text)); err != nil {
			return n.Errorf("%v", err)
		}
		return nil
	}
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return decode(n, v.Elem(), optional)
	case reflect.Struct:
		return decodeStruct(n, v)
	case reflect.Map:
		return decodeMap(n, v, optional)
	case reflect.Slice:
		return decodeList(n, v, optional)
	default:
		return decodeScalar(n, v)
	}
}

type field struct {
	value    reflect.Value
	optional bool
}

func collectFields(v reflect.Value, fields map[string]field) {
	for i := range v.NumField() {
		tag := v.Type().Field(i).Tag
		switch name, options, _ := strings.Cut(tag.Get("yaml"), ","); {
		case strings.Contains(options, "inline"):
			collectFields(v.Field(i), fields)
		case name != "" && name != "-":
			fields[name] = field{v.Field(i), tag.Get("env") == "optional"}
		}
	}
}

func decodeStruct(n *Node, v reflect.Value) error {
	fields := map[string]field{}
	collectFields(v, fields)
	keys := slices.Sorted(maps.Keys(fields))
	if n.Kind != Map {
		return n.Errorf("expected a map; its keys are %s", strings.Join(keys, ", "))
	}
	for _, item := range n.Items {
		f, ok := fields[item.Key]
		if !ok {
			return item.Errorf("unknown key %q; %s", item.Key, Suggest(item.Key, keys))
		}
		if err := decode(item, f.value, f.optional); err != nil {
			return err
		}
	}
	return nil
}

func decodeMap(n *Node, v reflect.Value, optional bool) error {
	if n.Kind != Map {
		return n.Errorf("expected a map; write it as name: value")
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), len(n.Items)))
	for _, item := range n.Items {
		value := reflect.New(v.Type().Elem()).Elem()
		if err := decode(item, value, optional); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(item.Key).Convert(v.Type().Key()), value)
	}
	return nil
}

func decodeList(n *Node, v reflect.Value, optional bool) error {
	if n.Kind != List {
		return n.Errorf("expected a list; write it as [first, second]")
	}
	v.Set(reflect.MakeSlice(v.Type(), len(n.Items), len(n.Items)))
	for i, item := range n.Items {
		if item.Kind == Null {
			return item.Errorf("this item is empty; fill it in or remove it")
		}
		if err := decode(item, v.Index(i), optional); err != nil {
			return err
		}
	}
	return nil
}

func decodeScalar(n *Node, v reflect.Value) error {
	if n.Kind >= List {
		return n.Errorf("expected one value, not a list or map; put quotes around text that begins with [ or {")
	}
	switch {
	case v.Kind() == reflect.String:
		v.SetString(n.Text)
	case v.Kind() == reflect.Bool:
		if n.Text != "true" && n.Text != "false" {
			return n.Errorf("expected true or false")
		}
		v.SetBool(n.Text == "true")
	case v.Type() == reflect.TypeFor[time.Duration]():
		d, err := ParseDuration(n.Text)
		if err != nil {
			return n.Errorf("%v", err)
		}
		v.SetInt(int64(d))
	default:
		return decodeNumber(n, v)
	}
	return nil
}

func decodeNumber(n *Node, v reflect.Value) error {
	switch {
	case v.CanInt():
		i, err := strconv.ParseInt(n.Text, 10, v.Type().Bits())
		if err != nil {
			return n.Errorf("expected a whole number, such as 10")
		}
		v.SetInt(i)
	case v.CanUint():
		u, err := strconv.ParseUint(n.Text, 10, v.Type().Bits())
		if err != nil {
			return n.Errorf("expected a whole number that is not negative, such as 10")
		}
		v.SetUint(u)
	case v.CanFloat():
		f, err := strconv.ParseFloat(n.Text, v.Type().Bits())
		if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
			return n.Errorf("expected a number, such as 2.5")
		}
		v.SetFloat(f)
	default:
		return n.Errorf("a Go %s cannot be read from YAML", v.Type())
	}
	return nil
}
