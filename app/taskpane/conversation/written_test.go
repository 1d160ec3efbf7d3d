package conversation

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPromptKeepsEveryCharacterAndSetsItsCodeApart(t *testing.T) {
	const prompt = "### 1. `a.go:2`\n````\n## code\n```\n````\nUse `x`, not **y** or `z"
	var lines, code []string
	for _, row := range written(newCard(), prompt) {
		lines = append(lines, row.Text())
		for _, span := range row.Spans {
			if span.Mono {
				code = append(code, span.Text)
			}
		}
	}
	assert.Equal(t, prompt, strings.Join(lines, "\n"))
	assert.Equal(t, []string{"`a.go:2`", "````", "## code", "```", "````", "`x`"}, code)
}
