package export

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"strings"

	"example.com/guard/internal/seal"
	"example.com/guard/internal/wire"
)

// File is an export that is read back, as a seal.Source.
type File struct {
	ctx context.Context
	in  io.ReaderAt
	// Tenant is the one that the file names.
	Tenant wire.Tenant
	// Incomplete is nil if the file ends with its last line, and has the lines which that counts.
	Incomplete error
	// Unreadable counts the tasks that the guard could not read, and whose records the file therefore lacks.
	Unreadable int
}

// ErrUnsealed means that an export has no seals.
var ErrUnsealed = errors.New("the export has no seals, so nothing in it can be proved. It is from a release before sealing, or they were taken out. Upgrade the guard, let it run, and export again")

// Open reads the file once, to check its form.
func Open(ctx context.Context, in io.ReaderAt) (*File, error) {
	if err := checkText(in); err != nil {
		return nil, err
	}
	f := &File{ctx: ctx, in: in}
	var first start
	var claimed Counts
	counts := Counts{}
	err := f.lines(func(kind Kind, data []byte) error {
		switch {
		case (kind == Start) != (first.Format == 0):
			return errors.New("an export has one line of kind export, which is its first")
		case claimed != nil:
			return errors.New("it follows the export's last line")
		case !json.Valid(data):
			return errNotALine
		case kind == End:
			claimed = Counts{}
			return json.Unmarshal(data, &claimed)
		case kind != Start:
			counts[kind]++
		case !exactly(data, &first) || first.Format != format:
			return fmt.Errorf("it does not begin an export of format %d", format)
		}
		return nil
	})
	switch f.Tenant, f.Unreadable = first.Tenant, counts[UnreadableTask]; {
	case err != nil:
		return nil, err
	case first.Format == 0:
		return nil, errors.New("the file is empty")
	case !first.Sealed:
		return nil, ErrUnsealed
	case claimed == nil:
		f.Incomplete = errors.New("the export was cut short: it has no line of kind end")
	case !maps.Equal(claimed, counts):
		f.Incomplete = errors.New("the export has other numbers of lines than its line of kind end says")
	}
	return f, nil
}

// checkText spares reading a large file that has no lines.
func checkText(in io.ReaderAt) error {
	first := make([]byte, 512)
	n, _ := in.ReadAt(first, 0) // lines reports an error
	if bytes.IndexByte(first[:n], 0) >= 0 {
		return errors.New("it is not UTF-8 text; if it is compressed or in UTF-16, convert it first")
	}
	return nil
}

var errNotALine = errors.New("it is not a line of an export, or was cut short")

// lines calls each with every line that is not blank.
func (f *File) lines(each func(Kind, []byte) error) error {
	in := bufio.NewScanner(io.NewSectionReader(f.in, 0, math.MaxInt64))
	in.Buffer(make([]byte, 64<<10), math.MaxInt)
	for n := 1; in.Scan(); n++ {
		line := bytes.TrimSpace(in.Bytes())
		if n == 1 {
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
		}
		if len(line) == 0 {
			continue
		}
		kind, data, err := split(line)
		if err == nil {
			err = each(kind, data)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", n, err)
		}
		if err := f.ctx.Err(); err != nil {
			return err
		}
	}
	return in.Err()
}

// split does not parse a line that is as Write left it, since each is read several times.
func split(line []byte) (Kind, []byte, error) {
	if rest, ok := bytes.CutPrefix(line, []byte(`{"record":"`)); ok {
		kind, data, _ := bytes.Cut(rest, []byte(`","data":`))
		if data, ok = bytes.CutSuffix(data, []byte("}")); ok && plainName(string(kind)) {
			return Kind(kind), data, nil
		}
	}
	var kind Kind
	m, err := members(line)
	if err != nil || len(m) != 2 || json.Unmarshal(m["record"], &kind) != nil || !plainName(string(kind)) {
		return "", nil, errNotALine
	}
	return kind, m["data"], nil
}

func plainName(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_' })
}

type object map[string]json.RawMessage

// members refuses an object that readers could take in different ways, by which of two keys they prefer or by ignoring case.
func members(text []byte) (object, error) {
	in, all := json.NewDecoder(bytes.NewReader(text)), object{}
	if open, err := in.Token(); err != nil || open != json.Delim('{') || !json.Valid(text) {
		return nil, errNotALine
	}
	for in.More() {
		key, _ := in.Token() // the text is valid
		name, _ := key.(string)
		var value json.RawMessage
		if err := in.Decode(&value); err != nil || all[name] != nil || !plainName(name) {
			return nil, fmt.Errorf("its key %q is repeated, or is none that the guard writes", name)
		}
		all[name] = value
	}
	return all, nil
}

func (o object) text(name string) (s string) {
	_ = json.Unmarshal(o[name], &s) // what is no text names nothing that is sealed
	return s
}

func compact(text []byte) []byte {
	var out bytes.Buffer
	_ = json.Compact(&out, text) // Open has found it valid
	return out.Bytes()
}

// exactly decodes the text, and reports whether the guard would write the value so. Then no reader can see more in the
// text than the value has.
func exactly[T any](text []byte, into *T) bool {
	var again bytes.Buffer
	if json.Unmarshal(text, into) != nil || newEncoder(&again).Encode(into) != nil {
		return false
	}
	written := bytes.TrimSpace(again.Bytes())
	return bytes.Equal(written, text) || bytes.Equal(written, compact(text))
}

// Blocks gives the lines of kind Seal.
func (f *File) Blocks(each func(*seal.Block) error) error {
	return f.lines(func(kind Kind, data []byte) error {
		if kind != Seal {
			return nil
		}
		b := &seal.Block{}
		if err := json.Unmarshal(data, b); err != nil {
			return fmt.Errorf("its seal cannot be read: %w", err)
		}
		return each(b)
	})
}
