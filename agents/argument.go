package agents

import "encoding/json"

// Argument returns the string that a tool call's arguments hold under a name,
// or else all of them, for the user to allow. The name must match exactly: a
// struct would also take "Command", and could show what the CLI will not run.
func Argument(arguments json.RawMessage, name string) string {
	var fields map[string]json.RawMessage
	var value string
	if json.Unmarshal(arguments, &fields) == nil && (len(fields) == 0 || name != "" && json.Unmarshal(fields[name], &value) == nil) {
		return value
	}
	return string(arguments)
}

// Optional returns one of a tool's arguments, or "" if that is missing or no string.
func Optional(arguments json.RawMessage, name string) (value string) {
	var fields map[string]json.RawMessage
	// The model wrote these, so they may have any shape.
	_ = json.Unmarshal(arguments, &fields)
	_ = json.Unmarshal(fields[name], &value)
	return value
}
