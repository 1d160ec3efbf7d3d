package secret

import (
	"regexp"
	"strings"

	"drover/convoy/task"
)

// assignment is a variable of an .env file.
type assignment struct {
	name string
	// value has no quotes or comment, and its escapes are as written.
	value string
	// text runs from the name to the end of the value's first line.
	text string
	// disabled marks a line that is commented out. Its key may well still work.
	disabled bool
}

// No dotenv library is used: they stop at the first odd line, drop comments,
// and expand variables from the environment of this process.
var assignmentPattern = patternOf(`(?m)^[ \t]*(#+[ \t]*)?(?:(?i:export|set)[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*(?:=|: )[ \t]*` +
	`(?:"((?:[^"\\]|\\(?s:.))*)"[ \t]*;?[ \t]*(?:#.*)?$|'([^']*)'[ \t]*;?[ \t]*(?:#.*)?$|` + "`([^`]*)`" + `|(-----BEGIN[^=]*=*[^=]*?-----END.*|.*))`)

var trailingComment = regexp.MustCompile(`(^|[ \t])#.*`)

// decode returns a file's text as UTF-8 with plain line ends, however it was saved.
func decode(data []byte) string {
	return strings.NewReplacer("\r", "\n", "\x00", "").Replace(task.CleanText(string(data)))
}

func parseEnv(text string) (assignments []assignment) {
	for _, groups := range assignmentPattern.compiled().FindAllStringSubmatch(text, -1) {
		a := assignment{name: groups[2], disabled: groups[1] != ""}
		bare := strings.TrimSpace(trailingComment.ReplaceAllString(groups[6], ""))
		// A quote that is left is one that the writer forgot to close.
		a.value = groups[3] + groups[4] + groups[5] + strings.Trim(bare, `"'`)
		if strings.TrimSpace(a.value) == "" {
			continue
		}
		written := strings.TrimLeft(groups[0], "# \t")
		written = written[strings.Index(written, a.name):]
		written, _, _ = strings.Cut(written, "\n")
		a.text = strings.TrimSpace(written)
		assignments = append(assignments, a)
	}
	return assignments
}
