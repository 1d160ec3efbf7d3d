package review

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/secret"
	"drover/convoy/task"
	"drover/worktree"
)

func TestSecretsAreFlaggedOnTheirLines(t *testing.T) {
	// Keys are put together here, so that no scanner finds one in this file.
	token := "ghp_" + strings.Repeat("aB3", 12)
	const kind = "EC PRIVATE" + " KEY-----"
	body := strings.Repeat("Q7vR2m9Z"+"k4Wn8xJ5", 4)

	scanner := secret.New(nil, []worktree.CopiedFile{{Path: ".env", Data: []byte("DB_PASSWORD=plainish-2024\n")}})
	f := secretFlagger{scanner: scanner, flags: map[int][]task.Flag{}}
	f.open(0, "a.txt")
	f.add(worktree.Line{Kind: task.LineContext, New: 4, Text: []byte(token)})
	for i, text := range []string{"a", "-----BEGIN " + kind, body, body, "-----END " + kind} {
		f.add(worktree.Line{Kind: task.LineAdded, New: 5 + i, Text: []byte(text)})
	}
	f.open(1, "b.txt")
	f.add(worktree.Line{Kind: task.LineRemoved, Old: 1, Text: []byte(token)})
	f.add(worktree.Line{Kind: task.LineAdded, New: 2, Text: []byte(token)})
	f.open(2, "conf.yml")
	f.add(worktree.Line{Kind: task.LineAdded, New: 3, Text: []byte("db: plainish-2024")})

	assert.Equal(t, []task.Flag{{Kind: task.FlagSecret, Detail: "This line looks as if it holds a private key.", New: 6}}, f.of(0))
	assert.Equal(t, []task.Flag{{Kind: task.FlagSecret, Detail: "This line looks as if it holds a GitHub token.", New: 2}}, f.of(1))
	assert.Equal(t, []task.Flag{{Kind: task.FlagSecret, Detail: "This line looks as if it holds the value of DB_PASSWORD in .env.", New: 3}}, f.of(2))
}
