package projectconfig

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"drover/agents"
	"drover/convoy/task"
)

// Keys says whether a top-level setting, whose value is given as compact JSON, could run a program.
type Keys func(name, value string) bool

// AllBut suspects every setting but those named, so that one which a later release adds is suspected too.
func AllBut(inert ...string) Keys {
	return func(name, _ string) bool { return !slices.Contains(inert, name) }
}

// Only suspects the settings named.
func Only(active ...string) Keys {
	return func(name, _ string) bool { return slices.Contains(active, name) }
}

// JSON is a [Rule.Active] for a JSON object, which may have comments.
func JSON(keys Keys) func([]byte) string { return decoded(agents.DecodeJSON, keys) }

// TOML is a [Rule.Active] for a TOML file.
func TOML(keys Keys) func([]byte) string {
	return decoded(func(content []byte, settings any) error {
		return toml.Unmarshal([]byte(task.CleanText(string(content))), settings)
	}, keys)
}

// secretValue finds a key among a server's variables or headers.
var secretValue = regexp.MustCompile(`("(?:[A-Z0-9_]*(?:KEY|TOKEN|SECRET|PASSWORD)|Authorization)":)"(?:Bearer )?[\w.+=-]+"`)

func decoded(decode func([]byte, any) error, keys Keys) func([]byte) string {
	return func(content []byte) string {
		var settings map[string]any
		if decode(content, &settings) != nil {
			// The CLI may make more of it.
			return strings.TrimSpace(task.CleanText(string(content)))
		}
		var lines []string
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			value := compact(settings[name])
			if !slices.Contains([]string{"{}", "[]", "null"}, value) && keys(name, value) {
				lines = append(lines, name+": "+secretValue.ReplaceAllString(value, `$1"[hidden]"`))
			}
		}
		return strings.Join(lines, "\n")
	}
}

func compact(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(text.String())
}

// Lines is a [Rule.Active] for the lines that match.
func Lines(active *regexp.Regexp) func([]byte) string {
	return func(content []byte) string {
		lines := strings.Split(task.CleanText(string(content)), "\n")
		return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return !active.MatchString(line) }), "\n")
	}
}

var frontMatter = regexp.MustCompile(`(?s)\A\s*---.*?\n---`)

// FrontMatter is a [Rule.Active] for a Markdown file whose heading block has one of the keys.
// YAML can spell a key with escapes, so those count too.
func FrontMatter(keys ...string) func([]byte) string {
	active := regexp.MustCompile(`\b(` + strings.Join(keys, "|") + `)["']?\s*:|\\[xuU][[:xdigit:]]{2}`)
	return func(content []byte) string {
		text := task.CleanText(string(content))
		if !active.MatchString(frontMatter.FindString(text)) {
			return ""
		}
		return strings.TrimSpace(text)
	}
}
