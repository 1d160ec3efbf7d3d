package copilot

import (
	"regexp"
	"slices"
	"strings"

	"drover/convoy/lazy"
)

// harmless holds the commands that Copilot runs unasked, and harmful the uses of them that it does not.
var (
	harmless = lazy.Regexp(`^(basename|cat|cd|cut|date|df|diff|dirname|du|echo|file|find|grep|head|hostname|id|ls|nl|printenv|ps|pwd|` +
		`readlink|realpath|rg|sed|sort|stat|tail|tr|true|type|uname|uniq|wc|which|whoami|(?i:Get-ChildItem|Get-Content|Get-Location|Select-String|Select-Object|Test-Path)|` +
		`git (--no-pager )?(blame|diff|grep|log|ls-files|rev-parse|show|status))( |$)|^git (--no-pager )?(branch|remote|tag)( (-[alrv]+|--list|--show-current))*$`)
	harmful = lazy.Regexp(`^find .*-(delete|exec|ok|fprint)|^sed (.* )?(-[a-zA-Z]*i|--in-place)|^sort (.* )?(-o|--output)`)
)

// shellToken is a word with its quotes, a redirection, or what stands between commands.
var shellToken = regexp.MustCompile(`\d*[<>]&\d|[\d&]?>>?|<|[;&|\n()]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;&|()<>])+`)

// allowCommand reads just enough of the shell's syntax to foresee Copilot's judgement of everyday commands.
func (r rules) allowCommand(line string) bool {
	var words []string
	for _, token := range append(shellToken.FindAllString(strings.ReplaceAll(line, "2>/dev/null", ""), -1), ";") {
		switch word := strings.Trim(token, `'"`); {
		case len(token) == 1 && strings.Contains(";&|\n()", token):
			if len(words) > 0 && !r.allowProgram(strings.Join(words, " ")) {
				return false
			}
			words = nil
		case strings.HasSuffix(token, ">") && !r.writes,
			token[0] != '\'' && (strings.Contains(token, "`") || strings.Contains(token, "$(") || token == "$"):
			return false
		case len(words) > 0 && words[0] != "sed" && !r.reaches(word):
			return false
		default:
			words = append(words, word)
		}
	}
	return true
}

func (r rules) allowProgram(command string) bool {
	return harmless().MatchString(command) && !harmful().MatchString(command) || slices.ContainsFunc(r.commands, func(approved string) bool {
		return strings.HasPrefix(command+" ", strings.TrimSuffix(approved, ":*")+" ")
	})
}
