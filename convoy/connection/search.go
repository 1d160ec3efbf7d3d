package connection

import (
	"cmp"
	"slices"
	"strings"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

var word = lazy.Regexp(`[\pL\pN]+`)

// Search returns the tools that have any word of the query, best first. An empty query matches all.
func Search(tools []task.ConnectionTool, query string) []task.ConnectionTool {
	type match struct {
		tool  task.ConnectionTool
		score int
	}
	words := word().FindAllString(strings.ToLower(query), 32)
	var matches []match
	for _, tool := range tools {
		m := match{tool: tool}
		for weight, text := range []string{tool.Description, tool.Connection, tool.Name} {
			text = strings.ToLower(text)
			for _, w := range words {
				if len(w) > 3 {
					w = strings.TrimSuffix(w, "s")
				}
				if strings.Contains(text, w) {
					// Longer words say more than "a" and "to".
					m.score += (weight + 1) * min(len(w), 6)
				}
			}
		}
		if m.score > 0 || len(words) == 0 {
			matches = append(matches, m)
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	found := make([]task.ConnectionTool, len(matches))
	for i, m := range matches {
		found[i] = m.tool
	}
	return found
}
