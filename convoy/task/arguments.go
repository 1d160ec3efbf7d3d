package task

import (
	"regexp"
	"strings"
)

var (
	quotedWords = regexp.MustCompile(`"[^"]*"|'[^']*'`)
	argument    = regexp.MustCompile(`(?:` + quotedWords.String() + `|[^\s"'])+`)
)

// SplitArguments splits at spaces outside quotes. Unlike a shell it expands
// nothing, and keeps the backslashes of a Windows path.
func SplitArguments(text string) (args []string, _ error) {
	if strings.TrimSpace(argument.ReplaceAllString(text, "")) != "" {
		return nil, Refuse(CodeInvalid, "A quote in the arguments is never closed; close it or take it out.")
	}
	for _, word := range argument.FindAllString(text, -1) {
		args = append(args, quotedWords.ReplaceAllStringFunc(word, func(q string) string { return q[1 : len(q)-1] }))
	}
	return args, nil
}

// JoinArguments writes arguments on a line, for people to read.
func JoinArguments(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		if arg == "" || strings.ContainsAny(arg, " \t") {
			words[i] = `"` + arg + `"`
		}
	}
	return strings.Join(words, " ")
}
