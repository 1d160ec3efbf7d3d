package mentioned

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPathIsFoundHoweverItIsWritten(t *testing.T) {
	for prompt, want := range map[string]string{
		"Follow docs/spec.md.":                "docs/spec.md",
		"See @spec.md, then fix it":           "spec.md",
		"It's in `my notes.txt`":              "my notes.txt",
		"Don't skip 'my notes.txt', it's due": "my notes.txt",
		`Read my\ notes.txt`:                  "my notes.txt",
		"Read [the plan](plans/a.md#steps)":   "plans/a.md",
		"It fails at src/new.go:12:4: why?":   "src/new.go",
		`Open docs\spec.md`:                   "docs/spec.md",
		"Fix app/[id]/page.tsx, please":       "app/[id]/page.tsx",
		"Use **.env**\r\n":                    ".env",
		"请看「规格.md」。":                          "规格.md",
	} {
		assert.Contains(t, Paths(prompt), want, prompt)
	}
	assert.Empty(t, Paths("https://example.com/spec.md"))
}

func TestAFileAtTheEndOfALongPromptIsFound(t *testing.T) {
	var prompt strings.Builder
	for i := range 2 * mostPaths {
		fmt.Fprintf(&prompt, "word%d ", i)
	}
	assert.Contains(t, Paths(prompt.String()+"spec.md"), "spec.md")
}
