package connection

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

const (
	maxTools       = 2000
	maxDescription = 4 << 10
	maxSchema      = 64 << 10
	maxResult      = 1 << 20
)

// toolName keeps out a name that could make a request for leave read as another.
var toolName = lazy.Regexp(`^[\pL\pN_][\pL\pN_./:-]*$`)

// IsToolName reports whether a tool of that name can be offered.
func IsToolName(name string) bool {
	return toolName().MatchString(name) && utf8.RuneCountInString(name) <= 128
}

// Tools asks a server for its tools.
func (p *Pool) Tools(ctx context.Context, c task.Connection) ([]task.ConnectionTool, error) {
	l, err := p.link(ctx, c)
	if err != nil {
		return nil, err
	}
	return request(ctx, l, func(ctx context.Context) ([]task.ConnectionTool, error) {
		tools := []task.ConnectionTool{}
		seen := map[string]bool{}
		if offers := l.session.InitializeResult().Capabilities; offers != nil && offers.Tools == nil {
			return tools, nil
		}
		for tool, err := range l.session.Tools(ctx, nil) {
			switch {
			case err != nil:
				return nil, err
			case len(tools) == maxTools:
				return nil, l.fault(task.CodeConnectionFlooded, fmt.Sprintf("lists more than %d tools; set it up to offer fewer", maxTools))
			case tool == nil || seen[tool.Name] || !IsToolName(tool.Name) || l.mask.Replace(tool.Name) != tool.Name:
				continue
			}
			seen[tool.Name] = true
			schema := json.RawMessage(l.masked(tool.InputSchema))
			if len(schema) > maxSchema || !json.Valid(schema) || schema[0] != '{' {
				schema = json.RawMessage(`{"type":"object"}`)
			}
			tools = append(tools, task.ConnectionTool{
				Connection: c.Name, Name: tool.Name, Description: task.Clip(l.mask.Replace(tool.Description), maxDescription), Input: schema,
			})
		}
		return tools, nil
	})
}

func (l *link) masked(value any) string {
	data, _ := json.Marshal(value)
	return l.mask.Replace(string(data))
}

// Result is what a tool answered.
type Result struct {
	Text string `json:"text"`
	// Cut is how many bytes of Text were left out.
	Cut     int `json:"cut,omitempty"`
	picture []byte
}

// PNG returns the first such picture of the answer, or nil.
func (r Result) PNG() []byte { return r.picture }

// Call calls a tool. It checks no grant, and never sends a call twice.
func (p *Pool) Call(ctx context.Context, c task.Connection, tool string, arguments json.RawMessage) (Result, error) {
	l, err := p.link(ctx, c)
	if err != nil {
		return Result{}, err
	}
	answer, err := request(ctx, l, func(ctx context.Context) (*mcp.CallToolResult, error) {
		return l.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	})
	if err != nil {
		return Result{}, err
	}
	result := l.resultOf(answer)
	if answer.IsError {
		return Result{}, task.Refuse(task.CodeToolFailed, "%s of %s reported an error: %s", tool, c.Name, task.Clip(result.Text, maxDescription))
	}
	return result, nil
}

func (l *link) resultOf(answer *mcp.CallToolResult) (r Result) {
	var parts []string
	for _, content := range answer.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			parts = append(parts, l.mask.Replace(c.Text))
		case *mcp.ImageContent:
			if c.MIMEType == "image/png" && r.picture == nil {
				r.picture = c.Data
			} else {
				parts = append(parts, "[A picture was left out: only the first PNG is passed on.]")
			}
		case *mcp.AudioContent:
			parts = append(parts, "[A sound was left out.]")
		default:
			parts = append(parts, l.masked(c))
		}
	}
	if answer.StructuredContent != nil {
		if structured := l.masked(answer.StructuredContent); !slices.ContainsFunc(parts, func(part string) bool { return sameJSON(part, structured) }) {
			parts = append(parts, structured)
		}
	}
	whole := strings.Join(parts, "\n")
	r.Text = task.Clip(whole, maxResult)
	r.Cut = len(whole) - len(r.Text)
	return r
}

// sameJSON reports whether text repeats a structured answer, as the protocol advises it to.
func sameJSON(text, structured string) bool {
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return false
	}
	again, _ := json.Marshal(value)
	return string(again) == structured
}
