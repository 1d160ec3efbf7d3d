// Package mentioned finds the words of a prompt that may name files.
package mentioned

import (
	"regexp"
	"strings"
)

const (
	mostPaths   = 2000
	longestPath = 1024
)

var (
	// word stops at what surrounds a path in prose and in Markdown, and at Chinese and Japanese punctuation.
	word = regexp.MustCompile(`(?:\\ |[^\s"'` + "`" + `“”‘’«»()\[\]{}<>,;|=*，。、：；（）「」])+`)
	// quoted may be a name with spaces or brackets in it.
	quoted = regexp.MustCompile("`[^`\n]+`" + `|"[^"\n]+"|“[^”\n]+”|\B'[^'\n]+'\B`)
	// spaced is a word with nothing taken out of its middle, such as app/[id]/page.tsx.
	spaced = regexp.MustCompile(`\S+`)
	// place is a line number or an anchor after a name.
	place = regexp.MustCompile(`(?::\d[\d:-]*|#[\w-]+)$`)
)

// Paths returns each candidate once, with forward slashes. Most are ordinary words: only the disk can tell.
func Paths(prompt string) (paths []string) {
	seen := map[string]bool{}
	for _, pattern := range []*regexp.Regexp{word, quoted, spaced} {
		for _, found := range pattern.FindAllString(prompt, -1) {
			path := tidy(found)
			if path == "" || seen[path] || len(path) > longestPath || strings.Contains(path, "://") {
				continue
			}
			// In a long prompt, the limit must leave room for what looks like a file.
			if len(paths) >= mostPaths || len(paths) >= mostPaths/2 && !strings.ContainsAny(path, "./") {
				continue
			}
			seen[path] = true
			paths = append(paths, path)
		}
	}
	return paths
}

func tidy(text string) string {
	text = strings.TrimLeft(text, "@`\"'“")
	text = strings.TrimRight(text, ".,:!?`\"'”")
	text = strings.TrimPrefix(text, "file://")
	text = strings.ReplaceAll(text, `\ `, " ")
	return strings.ReplaceAll(place.ReplaceAllString(text, ""), `\`, "/")
}
