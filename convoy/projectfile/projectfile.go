// Package projectfile reads .drover.toml, in which a repository shares its
// settings. Whoever can commit can write that file, so nothing in it is trusted.
package projectfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"drover/convoy/shell"
	"drover/convoy/task"
)

// Name is the file's name, at the top of the repository or in a folder with settings of its own.
const Name = ".drover.toml"

// MaxSize is the largest file that is read.
const MaxSize = 64 << 10

// keys are all that the file may set. None chooses an executable, an account or a mode, or spends tokens.
var keys = []string{"copy", "setup", "checks", "run", "teardown", "timeout", "branch_prefix", "base", "agent", "submodules", "caches", "reads", "hosts"}

// topKeys are about a whole repository, so a folder's file cannot set them.
var topKeys = []string{"branch_prefix", "base", "submodules"}

// File is a file that can be used in full.
type File struct {
	Settings task.ProjectSettings
	// BaseLine is the line that sets the base, which only a repository can judge.
	BaseLine int
}

// Parse returns the settings in a file, or else its first mistake, in sentences
// that name the line. agents are the ids that it may name as the default agent, or nil for any.
func Parse(data []byte, agents []task.AgentID) (File, error) { return ParseIn("", data, agents) }

// ParseIn is Parse for the file of a folder, where "" is the repository's top.
func ParseIn(folder string, data []byte, agents []task.AgentID) (file File, err error) {
	if err := checkBytes(data); err != nil {
		return File{}, err
	}
	var entries map[string]toml.Primitive
	text := task.CleanText(string(data))
	meta, err := toml.Decode(text, &entries)
	if syntax, bad := errors.AsType[toml.ParseError](err); bad {
		return File{}, fmt.Errorf("Line %d is not valid TOML: %s.", syntax.Position.Line, strings.TrimSuffix(task.OneLine(syntax.Message, 200), "."))
	}
	if err != nil {
		return File{}, err
	}
	for _, path := range meta.Keys() {
		key := path[0]
		entry := value{text, &meta, entries[key]}
		if !slices.Contains(keys, key) {
			return File{}, unknownKey(key, entry.line(path[1:]), len(path) > 1 || meta.Type(key) == "Hash")
		}
		if folder != "" && slices.Contains(topKeys, key) {
			return File{}, fmt.Errorf("Line %d sets %q, which is for the whole repository; move it to the file at the top.", entry.line(nil), key)
		}
		one, err := readChecked(key, entry, agents)
		if err != nil {
			return File{}, fmt.Errorf("Line %d has a bad value for %q. %w", entry.line(path[1:]), key, err)
		}
		file.Settings = one.Over(file.Settings)
		if key == "base" {
			file.BaseLine = entry.line(nil)
		}
	}
	return file, nil
}

func checkBytes(data []byte) error {
	if len(data) > MaxSize {
		return errors.New("It is over 64 KiB; put long commands in scripts.")
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		switch {
		case bytes.IndexByte(line, 0) >= 0:
			return fmt.Errorf("Line %d has a zero byte, as UTF-16 text does; save the file as UTF-8.", number)
		case !utf8.Valid(line):
			return fmt.Errorf("Line %d is not UTF-8 text; save the file as UTF-8.", number)
		}
	}
	return nil
}

func unknownKey(key string, line int, isTable bool) error {
	what := fmt.Sprintf("the unknown key %q", task.OneLine(key, 40))
	if isTable {
		what = fmt.Sprintf("the table %q, and the file takes no tables", task.OneLine(key, 40))
	}
	return fmt.Errorf("Line %d has %s. The nearest key is %q; the file can set only %s.", line, what, nearestKey(key), strings.Join(keys, ", "))
}

func readChecked(key string, v value, agents []task.AgentID) (task.ProjectSettings, error) {
	s, err := read(key, v)
	if err != nil {
		return s, err
	}
	if s, err = s.Clean(); err != nil {
		return s, err
	}
	if s.Agent != "" && agents != nil && !slices.Contains(agents, s.Agent) {
		return s, errors.New("It can name only a built-in agent.")
	}
	return s, shell.CheckSyntax(s)
}

func read(key string, v value) (s task.ProjectSettings, err error) {
	switch key {
	case "copy":
		s.Copy, err = v.list()
	case "checks":
		s.Checks, err = v.list()
	case "caches":
		s.Caches, err = v.list()
	case "reads":
		s.Reads, err = v.list()
	case "hosts":
		s.Hosts, err = v.list()
	case "setup":
		s.Setup, err = v.text()
	case "run":
		s.Run, err = v.text()
	case "teardown":
		s.Teardown, err = v.text()
	case "branch_prefix":
		s.BranchPrefix, err = v.text()
	case "base":
		s.Base, err = v.text()
	case "agent":
		s.Agent, err = decode[task.AgentID](v, "an agent's id in quotes")
	case "submodules":
		s.Submodules, err = decode[*bool](v, "true or false")
	case "timeout":
		text, _ := v.text()
		limit, bad := time.ParseDuration(text)
		s.TimeoutSeconds = limit.Seconds()
		if bad != nil || limit <= 0 {
			err = errors.New(`It must be a time above zero in quotes, such as "10m".`)
		}
	}
	return s, err
}

type value struct {
	// source is the whole file.
	source string
	meta   *toml.MetaData
	raw    toml.Primitive
}

// line returns the line of the value, or of the one that the keys lead to inside it.
func (v value) line(inside []string) int {
	if table, err := decode[map[string]toml.Primitive](v, "a table"); err == nil && len(inside) > 0 {
		return value{v.source, v.meta, table[inside[0]]}.line(inside[1:])
	}
	// The library tells a position only in an error, whose own line is the last of a long value.
	failure, _ := errors.AsType[toml.ParseError](v.meta.PrimitiveDecode(v.raw, new(undecodable)))
	return 1 + strings.Count(v.source[:min(failure.Position.Start, len(v.source))], "\n")
}

type undecodable struct{}

func (*undecodable) UnmarshalTOML(any) error { return errors.ErrUnsupported }

func decode[T any](v value, wanted string) (decoded T, err error) {
	if v.meta.PrimitiveDecode(v.raw, &decoded) != nil {
		err = fmt.Errorf("It must be %s.", wanted)
	}
	return decoded, err
}

func (v value) text() (string, error) { return decode[string](v, "text in quotes") }

func (v value) list() ([]string, error) {
	if one, err := v.text(); err == nil {
		return []string{one}, nil
	}
	return decode[[]string](v, "a list of texts in quotes")
}
