package session

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"google.golang.org/protobuf/encoding/protowire"

	"drover/agents"
	"drover/agents/agy"
	"drover/convoy/lazy"
	"drover/convoy/task"
)

// message is a protobuf message whose schema is not published, so it is walked by field number.
type message []byte

// each visits the fields, and reports whether the message is well formed.
func (m message) each(visit func(number protowire.Number, varint uint64, bytes message)) bool {
	for len(m) > 0 {
		number, kind, tag := protowire.ConsumeTag(m)
		if tag < 0 {
			return false
		}
		size := protowire.ConsumeFieldValue(number, kind, m[tag:])
		if size < 0 {
			return false
		}
		switch kind {
		case protowire.VarintType:
			value, _ := protowire.ConsumeVarint(m[tag:])
			visit(number, value, nil)
		case protowire.BytesType:
			value, _ := protowire.ConsumeBytes(m[tag:])
			visit(number, 0, value)
		}
		m = m[tag+size:]
	}
	return true
}

// all returns every value at a path of field numbers.
func (m message) all(path ...protowire.Number) (found []message) {
	if len(path) == 0 {
		return []message{m}
	}
	m.each(func(number protowire.Number, _ uint64, inner message) {
		if number == path[0] && inner != nil {
			found = append(found, inner.all(path[1:]...)...)
		}
	})
	return found
}

func (m message) at(path ...protowire.Number) message {
	if found := m.all(path...); len(found) > 0 {
		return found[len(found)-1]
	}
	return nil
}

func (m message) text(path ...protowire.Number) string {
	return strings.ToValidUTF8(string(m.at(path...)), "\ufffd")
}

func (m message) number(field protowire.Number) (value int64) {
	m.each(func(number protowire.Number, varint uint64, _ message) {
		if number == field {
			value = int64(varint)
		}
	})
	return value
}

// schemaError is a database that cannot be understood, however often it is read.
type schemaError struct{ error }

func unknownSchema(format string, args ...any) error { return schemaError{fmt.Errorf(format, args...)} }

// An id becomes a file's name.
var conversationID = lazy.Regexp(`^\w[\w-]{0,127}$`)

// step is a row as the database has it.
type step struct {
	index, kind, status, format int
	payload, failure            message
}

func (s step) decode() (agy.Row, error) {
	row := agy.Row{Index: s.index, Type: s.kind, Status: s.status}
	p := s.payload
	switch repeated := p.number(1); {
	case s.format != 0:
		return row, unknownSchema("step %d has the format %d", s.index, s.format)
	case !p.each(func(protowire.Number, uint64, message) {}), repeated != 0 && repeated != int64(s.kind):
		return row, unknownSchema("step %d cannot be decoded", s.index)
	}
	row.Error = task.OneLine(printable(s.failure), 1000)
	switch s.kind {
	case agy.UserRow:
		row.Text = p.text(19, 2)
		if row.Text == "" {
			for _, part := range p.all(19, 3) {
				row.Text += cmp.Or(part.text(1), part.text())
			}
		}
		if row.Text == "" && row.Status == agy.RowDone {
			return row, unknownSchema("the user's step %d has no text", s.index)
		}
		row.Digest = agy.Digest(row.Text)
		row.Text = agents.Excerpt(row.Text)
	case agy.AssistantRow:
		// Text that is still growing would be printed again at every look.
		if spent := p.at(5, 9); row.Finished() {
			row.Text = p.text(20, 1)
			row.Calls = len(p.all(20, 7))
			row.Usage = agy.Tokens{Input: spent.number(2), Output: spent.number(3), CacheRead: spent.number(5)}
		}
	case agy.ErrorRow:
		row.Text = agents.Excerpt(cmp.Or(p.text(24, 3, 1), p.text(24, 3, 2)))
		if short := p.text(24, 3, 2); !strings.Contains(row.Text, short) {
			row.Text += " (" + agents.Excerpt(short) + ")"
		}
	case agy.NoticeRow:
		row.Sender = p.text(114, 4, 3)
	case agy.ToolRow:
		return s.decodeTool(row)
	}
	return row, nil
}

func (s step) decodeTool(row agy.Row) (agy.Row, error) {
	p := s.payload
	row.Tool = p.text(5, 4, 2)
	if row.Finished() {
		row.Text = task.Clip(p.text(140, 2, 1), 64<<10)
	}
	if arguments := p.at(5, 4, 3); len(arguments) <= 1<<20 && json.Valid(arguments) {
		row.Arguments = json.RawMessage(p.text(5, 4, 3))
	}
	result := p.at(140, 2, 6)
	children := result.all(2, 143, 10)
	if strings.HasSuffix(result.text(1), ".InvokeSubagent") {
		children = result.all(2, 2)
	}
	for _, child := range children {
		if !conversationID().MatchString(child.text(1)) {
			return row, unknownSchema("step %d names a subagent by something other than an id", s.index)
		}
		row.Children = append(row.Children, child.text(1))
	}
	return row, nil
}

// printable returns the words in a message whose fields are not known at all.
func printable(m message) string {
	return strings.Map(func(r rune) rune {
		if r == unicode.ReplacementChar || !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, string(m[:min(len(m), 4<<10)]))
}
