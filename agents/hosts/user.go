package hosts

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
	"gopkg.in/ini.v1"

	"drover/agents/proc"
	"drover/agents/sandbox"
	"drover/convoy/task"
)

// largestFile bounds a file of settings. Claude Code's grows to several megabytes.
const largestFile = 32 << 20

// User reads the user's own settings. A path is absolute, or starts with ~ or $NAME.
// A file that is missing or malformed names no host; the tool that owns it says why.
type User struct {
	Env proc.Env
	// Sandbox is where the hosts will apply. A file that it can write is never read,
	// or one turn could choose the hosts of the next.
	Sandbox sandbox.Policy
}

// Text returns a file's text, or "".
func (u User) Text(path string) string {
	for _, file := range sandbox.Expand(u.Env, path) {
		if text := readText(file); text != "" && !u.canWrite(file) {
			return text
		}
	}
	return ""
}

func (u User) canWrite(file string) bool {
	isIn := func(folders []string, path string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return sandbox.Holds(folder, path) })
	}
	if isIn(u.Sandbox.Sealed, file) && sandbox.CanMount() {
		return false
	}
	writable := slices.Concat(u.Sandbox.Write, u.Sandbox.Records)
	if u.Sandbox.Cache != "" {
		writable = append(writable, u.Sandbox.Cache)
	}
	if !sandbox.CanMount() {
		writable = append(writable, u.Sandbox.StandIns...)
	}
	// A folder on the way counts too, because a link in it can be pointed elsewhere.
	for path := file; path != filepath.Dir(path); path = filepath.Dir(path) {
		if isIn(writable, path) {
			return true
		}
	}
	return false
}

func readText(file string) string {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largestFile {
		return ""
	}
	data, _ := os.ReadFile(file)
	return task.CleanText(string(data))
}

// Glob returns the files that match a pattern.
func (u User) Glob(pattern string) (files []string) {
	for _, whole := range sandbox.Expand(u.Env, pattern) {
		files, _ = filepath.Glob(whole)
	}
	return files
}

func (u User) read(path string, decode func(text string) error) {
	text := u.Text(path)
	// The error is left out, because it may quote a key.
	if text != "" && decode(text) != nil {
		slog.Info("some hosts in a file of settings could not be read", "file", path)
	}
}

// DecodeJSON decodes JSON that may have comments and trailing commas.
func DecodeJSON(text string, into any) error {
	standard, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return err
	}
	return json.Unmarshal(standard, into)
}

// ReadJSON decodes a file as DecodeJSON does, over what into already holds.
func (u User) ReadJSON(path string, into any) {
	u.read(path, func(text string) error { return DecodeJSON(text, into) })
}

// ReadTOML decodes a file over what into already holds.
func (u User) ReadTOML(path string, into any) {
	u.read(path, func(text string) error { return toml.Unmarshal([]byte(text), into) })
}

func (u User) readYAML(path string, into any) {
	u.read(path, func(text string) error { return yaml.Unmarshal([]byte(text), into) })
}

func (u User) readXML(path string, into any) {
	u.read(path, func(text string) error {
		decoder := xml.NewDecoder(strings.NewReader(text))
		// Whatever encoding the file declares, a host is ASCII.
		decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
		return decoder.Decode(into)
	})
}

// iniKeys returns the keys of all sections of a file. delimiters may stand between a name and its value.
func (u User) iniKeys(path, delimiters string) (keys []*ini.Key) {
	u.read(path, func(text string) error {
		options := ini.LoadOptions{KeyValueDelimiters: delimiters, AllowPythonMultilineValues: true, SkipUnrecognizableLines: true, SpaceBeforeInlineComment: true}
		file, err := ini.LoadSources(options, []byte(text))
		if err != nil {
			return err
		}
		for _, section := range file.Sections() {
			keys = append(keys, section.Keys()...)
		}
		return nil
	})
	return keys
}

// Dotenv returns the variables of an .env file.
func (u User) Dotenv(path string) (variables proc.Env) {
	for _, key := range u.iniKeys(path, "=") {
		name := strings.TrimSpace(strings.TrimPrefix(key.Name(), "export "))
		variables = append(variables, name+"="+key.Value())
	}
	return variables
}

// WithDotenv adds the variables of an .env file that the environment does not set.
func (u User) WithDotenv(path string) User {
	u.Env = u.Dotenv(path).With(u.Env...)
	return u
}

// Named returns the hosts of the addresses in some variables.
func (u User) Named(variables ...string) (hosts []string) {
	for _, name := range variables {
		hosts = append(hosts, Of(u.Env.Get(name))...)
	}
	return hosts
}

// IsOn reports whether a variable switches something on.
func (u User) IsOn(variable string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(u.Env.Get(variable))))
}

var reference = regexp.MustCompile(`\$\{(\w+)(?::?-([^}]*))?\}|\$(\w+)|\{env:(\w+)\}`)

// Fill puts in the variables that a setting refers to, as $NAME, ${NAME}, ${NAME:-usual} or {env:NAME}.
func (u User) Fill(setting string) string {
	return reference.ReplaceAllStringFunc(setting, func(found string) string {
		parts := reference.FindStringSubmatch(found)
		return cmp.Or(u.Env.Get(parts[1]+parts[3]+parts[4]), parts[2])
	})
}
