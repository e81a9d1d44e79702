package stdio

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"example.com/guard/internal/wire"
)

// ErrTooLarge is the error of a response that stands in for one which was too long.
var ErrTooLarge = errors.New("the answer is too long")

// SessionID is empty, as for any connection on standard streams.
func (*Process) SessionID() string { return "" }

// Write sends one message. An error that wraps wire.ErrNotSent means that no byte of it left.
func (p *Process) Write(ctx context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return fmt.Errorf("%w: %w", wire.ErrNotSent, err)
	}
	select {
	case p.writing <- struct{}{}:
		defer func() { <-p.writing }()
	case <-ctx.Done():
		return fmt.Errorf("%w: %w", wire.ErrNotSent, ctx.Err())
	}
	deadline, _ := ctx.Deadline()
	_ = p.input.SetWriteDeadline(deadline) // it fails only where the write does
	switch n, err := p.input.Write(append(line, '\n')); {
	case err == nil:
		return nil
	case n == 0:
		return fmt.Errorf("%w: %w", wire.ErrNotSent, err)
	default:
		_ = p.input.Close() // no message can follow half of one
		return err
	}
}

// Read returns the next message. It passes over other lines, since servers often log to the wrong stream.
func (p *Process) Read(context.Context) (jsonrpc.Message, error) {
	for {
		line, whole, err := p.readLine()
		if err != nil {
			return nil, err
		}
		message, err := jsonrpc.DecodeMessage(bytes.TrimPrefix(line, []byte("\ufeff")))
		response, isResponse := message.(*jsonrpc.Response)
		switch {
		case err != nil:
		case whole:
			return message, nil
		case isResponse:
			return &jsonrpc.Response{ID: response.ID, Error: ErrTooLarge}, nil
		}
	}
}

// readLine returns a line, or the outline of one that is too long.
func (p *Process) readLine() (line []byte, whole bool, err error) {
	var long *outline
	for {
		piece, err := p.lines.ReadSlice('\n')
		if long != nil {
			long.add(piece)
		} else if line = append(line, piece...); int64(len(line)) > p.maxLine {
			long = &outline{}
			long.add(line)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case long != nil:
			return long.text, false, err
		default:
			return line, true, err
		}
	}
}

const maxOutline = 1 << 10

// outline is a JSON object with its nested objects and lists emptied. That leaves a message's id, wherever it stands,
// so that a long answer fails its own call and no other.
type outline struct {
	text              []byte
	depth             int
	inString, escaped bool
}

func (o *outline) add(piece []byte) {
	for _, b := range piece {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case o.inString:
			o.inString, o.escaped = b != '"', b == '\\'
		case b == '"':
			o.inString = true
		case b == '{' || b == '[':
			o.depth++
		case b == '}' || b == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.text) < maxOutline {
			o.text = append(o.text, b)
		}
	}
}
