// Package copylist reads the list of files to copy into a worktree, as people
// write it, and returns plain .gitignore patterns.
package copylist

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

// maxReadings bounds the patterns that braces can make of one line.
const maxReadings = 256

var (
	comment = regexp.MustCompile(`(^|\s+)#.*`)
	// listItem is a run of text up to a comma or a semicolon that is neither escaped nor in brackets.
	listItem = regexp.MustCompile(`(?:\\.|\{[^{}]*\}|\[[^\]]*\]|[^,;])+`)
	braces   = lazy.Regexp(`^((?:\\.|[^\\{])*)\{([^{}]*,[^{}]*)\}(.*)$`)
	// separator is a run of backslashes, unless it escapes what .gitignore or this package would interpret.
	separator = regexp.MustCompile(`\\+([^\\\[\]{},;#! ]|$)`)
	special   = regexp.MustCompile(`[*?[\\,;{#]`)
	inAHome   = regexp.MustCompile(`^/(home|Users)/[^/]+/`)
	variable  = regexp.MustCompile(`^(\$\{?[A-Z_]+\}?|%\w+%)/`)
)

// Literal returns the pattern that matches one path and no other.
func Literal(path string) string {
	return "/" + special.ReplaceAllString(strings.TrimPrefix(path, "/"), `\$0`)
}

// Read returns the patterns for one line of a list, for the checkout at root.
//
// The line first means what it does in .gitignore. Its other readings follow: with
// no comment at its end, split at commas, with braces spelled out, with backslashes
// as slashes, and as a full path. The error names a part that leads out of root.
func Read(line, root string) (patterns []string, err error) {
	line = strings.TrimSpace(line)
	text := comment.ReplaceAllString(line, "")
	if text == "" {
		return nil, nil
	}
	if exact, err := task.CleanPattern(line); err == nil {
		patterns = append(patterns, exact)
	}
	for _, item := range listItem.FindAllString(text, -1) {
		for _, word := range spellOut(item) {
			readings, unusable := readWord(word, root)
			if unusable != nil {
				err = unusable
			}
			patterns = append(patterns, readings...)
		}
	}
	return slices.Compact(patterns), err
}

// spellOut turns *.{pem,key} into *.pem and *.key.
func spellOut(item string) (words []string) {
	parts := braces().FindStringSubmatch(item)
	if parts == nil {
		return []string{item}
	}
	endings := spellOut(parts[3])
	for choice := range strings.SplitSeq(parts[2], ",") {
		for _, ending := range endings {
			if len(words) < maxReadings {
				words = append(words, parts[1]+choice+ending)
			}
		}
	}
	return words
}

func readWord(word, root string) ([]string, error) {
	word = strings.Trim(word, " \t\"'")
	word, negated := strings.CutPrefix(word, "!")
	slashed := word
	// A pattern from Literal starts with a slash, and its backslashes are escapes.
	if !strings.HasPrefix(word, "/") {
		slashed = separator.ReplaceAllString(word, "/$1")
	}
	readings := []string{word, slashed}
	if inside, found := relativeTo(root, slashed); found {
		readings = []string{"/" + inside, Literal(inside)}
	} else if isOutside(root, slashed) {
		return nil, task.OutsideRepository(word)
	}
	var patterns []string
	for _, reading := range readings {
		pattern, err := task.CleanPattern(reading)
		if err != nil || pattern == "" {
			return nil, err
		}
		if negated {
			pattern = "!" + pattern
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

// relativeTo returns the part of a full path that is below root, which the path may reach through a link.
func relativeTo(root, path string) (string, bool) {
	top, err := os.Stat(root)
	if err != nil || !filepath.IsAbs(path) {
		return "", false
	}
	for end := range len(path) - 1 {
		if path[end] != '/' {
			continue
		}
		if folder, err := os.Stat(path[:end]); err == nil && os.SameFile(folder, top) {
			return path[end+1:], true
		}
	}
	return "", false
}

// isOutside tells a full path from a pattern whose first slash means the repository's top.
func isOutside(root, path string) bool {
	if variable.MatchString(path) {
		return true
	}
	first, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	if !strings.HasPrefix(path, "/") || rest == "" || exists(filepath.Join(root, first)) {
		return false
	}
	return inAHome.MatchString(path) || exists(path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Unmatched returns the lines, and the items of a line with commas, that name none of the files.
func Unmatched(lines []string, root string, files []string) (unmatched []string) {
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if matchesAny([]string{line}, files) {
			continue
		}
		for _, item := range listItem.FindAllString(comment.ReplaceAllString(line, ""), -1) {
			patterns, err := Read(item, root)
			if err == nil && patterns != nil && !matchesAny(patterns, files) {
				unmatched = append(unmatched, task.OneLine(item, 80))
			}
		}
	}
	return unmatched
}

// matchesAny is true of an exception, such as !a.log, since what it names is not among the files.
func matchesAny(patterns, files []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		parsed := gitignore.ParsePattern(pattern, nil)
		return strings.HasPrefix(pattern, "!") || slices.ContainsFunc(files, func(file string) bool {
			return parsed.Match(strings.Split(file, "/"), false) != gitignore.NoMatch
		})
	})
}
