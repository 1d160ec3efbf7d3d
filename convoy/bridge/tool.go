// Package bridge is the local service through which a running agent reaches
// Drover: one set of tools, as MCP and as plain HTTP. It knows who is calling;
// what the tools do is up to the engine.
package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"drover/convoy/task"
)

// Caller is the attempt that a token was made for. It is all the authority that a call has.
type Caller struct {
	Task    task.ID
	Attempt int
}

// Tool is one thing that an agent can ask of Drover.
type Tool struct {
	Name        string             `json:"name"`
	Description string             `json:"description"`
	Input       *jsonschema.Schema `json:"input_schema"`

	call    func(context.Context, Caller, json.RawMessage) (Reply, error)
	finally func()
}

// Finally returns the tool with something to do once its pass is revoked and no call is left.
func (t Tool) Finally(release func()) Tool {
	t.finally = release
	return t
}

// InContext returns the tool with each call's context passed through derive.
func (t Tool) InContext(derive func(context.Context) context.Context) Tool {
	call := t.call
	t.call = func(ctx context.Context, caller Caller, arguments json.RawMessage) (Reply, error) {
		return call(derive(ctx), caller, arguments)
	}
	return t
}

// Signature returns the tool's name with its fields, such as "ask {question, choices?}".
func (t Tool) Signature() string {
	fields := slices.Clone(t.Input.Required)
	for _, name := range slices.Sorted(maps.Keys(t.Input.Properties)) {
		if !slices.Contains(t.Input.Required, name) {
			fields = append(fields, name+"?")
		}
	}
	return t.Name + " {" + strings.Join(fields, ", ") + "}"
}

// Reply is the result of a call, and the picture of one that is [Pictured].
type Reply struct {
	JSON    json.RawMessage `json:"json"`
	Picture []byte          `json:"picture,omitempty"`
}

// RelayedBy returns a tool that looks the same, and hands each call to relay.
func (t Tool) RelayedBy(relay func(ctx context.Context, name string, arguments []byte) (Reply, error)) Tool {
	t.call = func(ctx context.Context, _ Caller, arguments json.RawMessage) (Reply, error) {
		return relay(ctx, t.Name, arguments)
	}
	return t
}

// Pictured is a result that MCP clients also get as an image.
type Pictured interface {
	// PNG returns nil for no picture.
	PNG() []byte
}

// NewTool makes a tool of a function. The `jsonschema` tags of In describe its
// fields, and those without omitempty are required. The context ends with the
// request or with the attempt. A *task.Refusal reaches the agent with its code.
func NewTool[In, Out any](name, description string, call func(context.Context, Caller, In) (Out, error)) Tool {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(fmt.Errorf("the input of the tool %s has no schema: %w", name, err))
	}
	return Tool{Name: name, Description: description, Input: schema, call: func(ctx context.Context, caller Caller, arguments json.RawMessage) (Reply, error) {
		var in In
		if len(bytes.TrimSpace(arguments)) > 0 {
			decoder := json.NewDecoder(bytes.NewReader(arguments))
			decoder.DisallowUnknownFields()
			err := decoder.Decode(&in)
			if err == nil && decoder.More() {
				err = errors.New("more follows the object")
			}
			if err != nil {
				return Reply{}, task.Refuse(task.CodeInvalid, "The arguments of %s could not be read (%v); send a JSON object that fits its schema.", name, err)
			}
		}
		out, err := call(ctx, caller, in)
		if err != nil {
			return Reply{}, err
		}
		var r Reply
		if pictured, ok := any(out).(Pictured); ok {
			r.Picture = pictured.PNG()
		}
		r.JSON, err = json.Marshal(out)
		return r, err
	}}
}
