package account

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"drover/agents"
	"drover/convoy/task"
)

// object leaves the values that are not ours exactly as they are.
type object map[string]json.RawMessage

func (a Account) path(relative string) string {
	return filepath.Join(a.Home, filepath.FromSlash(relative))
}

// read returns a setting's file, which is empty if there is none.
func (a Account) read(s agents.Setting) ([]byte, error) {
	document, err := os.ReadFile(a.path(s.File))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return bytes.TrimSpace([]byte(task.CleanText(string(document)))), err
}

// pinned returns what a setting's file should hold.
func (a Account) pinned(s agents.Setting) ([]byte, error) {
	document, err := a.read(s)
	if err != nil {
		return nil, err
	}
	if document, err = withValue(document, s.Path, s.Value); err != nil {
		return nil, task.Refuse(task.CodeInvalid, "%s is not a JSON object in which %s can be set; correct or delete it, and try again.", a.path(s.File), strings.Join(s.Path, "."))
	}
	return append(document, '\n'), nil
}

func withValue(document []byte, path []string, value string) ([]byte, error) {
	if len(path) == 0 {
		return json.Marshal(value)
	}
	var fields object
	if len(document) > 0 {
		if err := json.Unmarshal(document, &fields); err != nil {
			return nil, err
		}
	}
	if fields == nil {
		fields = object{}
	}
	inner, err := withValue(fields[path[0]], path[1:], value)
	if err != nil {
		return nil, err
	}
	fields[path[0]] = inner
	return json.MarshalIndent(fields, "", "  ")
}

func (a Account) pin(s agents.Setting) error {
	document, err := a.pinned(s)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(a.path(s.File)), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(a.path(s.File), bytes.NewReader(document))
}

func (a Account) checkPin(s agents.Setting) error {
	document, err := a.read(s)
	if err != nil {
		return err
	}
	for _, name := range s.Path {
		var fields object
		// Whatever is not an object has no fields.
		_ = json.Unmarshal(document, &fields)
		document = fields[name]
	}
	var value string
	if json.Unmarshal(document, &value) != nil || value != s.Value {
		return task.Refuse(task.CodeInvalid, "%s no longer sets %s to %q, so the key of the account %s might not be used; put that back, or run `%s`.",
			a.path(s.File), strings.Join(s.Path, "."), s.Value, a.Name, a.SetKeyCommand())
	}
	return nil
}
