package opinion

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

const (
	maxFindings = 100
	// maxAside is how much prose may stand beside an empty list. More may hold
	// findings that were left out of it.
	maxAside = 400
)

// listOpening finds where a list of findings may start: after its key, or on a line of its own.
var listOpening = lazy.Regexp(`(?im)("(?:findings|comments|issues)"\s*:\s*)\[|^[ \t]*\[\s*\{`)

// Parse reads the findings of an answer that was written in the folder dir. If
// they cannot all be read, it returns the whole answer as one comment, and false.
func Parse(answer, dir string) (findings []task.Comment, parsed bool) {
	answer = strings.TrimSpace(task.CleanText(answer))
	whole := []task.Comment{{Text: answer}}
	rest := answer
	aside := 0
	for at := listOpening().FindStringSubmatchIndex(rest); at != nil; at = listOpening().FindStringSubmatchIndex(rest) {
		start := max(at[0], at[3])
		decoder := json.NewDecoder(strings.NewReader(rest[start:]))
		var items []json.RawMessage
		if decoder.Decode(&items) != nil {
			return whole, false
		}
		for _, item := range items {
			if c := finding(item, dir); !slices.Contains(findings, c) {
				findings = append(findings, c)
			}
			if len(findings) > maxFindings {
				return whole, false
			}
		}
		rest = rest[start+int(decoder.InputOffset()):]
		aside = aside + at[0]
		parsed = true
	}
	if !parsed || findings == nil && aside+len(rest) > maxAside {
		return whole, false
	}
	return findings, true
}

// loose is a value of any JSON type, as text.
type loose string

func (l *loose) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		text = string(data)
	}
	*l = loose(strings.TrimSpace(text))
	return nil
}

// item has the names that models use, besides those that they were asked for.
type item struct {
	Path, File, Filename, Location               loose
	Line, Lines                                  loose
	StartLine                                    loose `json:"start_line"`
	EndLine                                      loose `json:"end_line"`
	Severity, Title                              loose
	Text, Comment, Message, Body, Description    loose
	Issue, Problem, Detail, Fix, Suggestion, Why loose
}

var (
	numbers    = regexp.MustCompile(`\d+`)
	lineSuffix = regexp.MustCompile(`(?::|#L)(\d+(?:-L?\d+)?)(?::\d+)?$`)
)

func finding(data json.RawMessage, dir string) task.Comment {
	var it item
	if json.Unmarshal(data, &it) != nil {
		_ = it.Text.UnmarshalJSON(data)
	}
	var paragraphs []string
	for _, part := range []loose{it.Title, it.Text, it.Comment, it.Message, it.Body, it.Description, it.Issue, it.Problem, it.Detail, it.Why, it.Fix, it.Suggestion} {
		if part != "" {
			paragraphs = append(paragraphs, string(part))
		}
	}
	c := task.Comment{Text: cmp.Or(strings.Join(paragraphs, "\n\n"), string(data))}
	if it.Severity != "" {
		c.Text = "[" + string(it.Severity) + "] " + c.Text
	}

	path := strings.Trim(string(cmp.Or(it.Path, it.File, it.Filename, it.Location)), "`")
	lines := string(cmp.Or(it.Line, it.StartLine, it.Lines))
	if at := lineSuffix.FindStringSubmatchIndex(path); at != nil {
		lines = cmp.Or(lines, path[at[2]:at[3]])
		path = path[:at[0]]
	}
	c.Path = inside(dir, path)
	if c.Path == "" {
		if path != "" {
			c.Text = path + ": " + c.Text
		}
		return c
	}
	if found := numbers.FindAllString(lines, 2); found != nil && !strings.HasPrefix(lines, "-") {
		c.Line = lineNumber(found[0])
		c.EndLine = lineNumber(cmp.Or(string(it.EndLine), found[len(found)-1]))
		c.EndLine = max(c.EndLine, c.Line)
		if c.Line == 0 {
			c.EndLine = 0
		}
	}
	return c
}

func lineNumber(text string) int {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}

// inside returns a path as Git spells it, or "" if it leads out of dir.
func inside(dir, path string) string {
	if filepath.IsAbs(path) {
		path, _ = filepath.Rel(dir, path)
	}
	path = filepath.Clean(path)
	if path == "." || !filepath.IsLocal(path) {
		return ""
	}
	return filepath.ToSlash(path)
}
