//go:build real

package team_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnUnlockedGitCryptRepository(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"edit", "full"} {
		t.Run(mode, func(t *testing.T) {
			if mode == "full" && runtime.GOOS == "windows" {
				t.Skip("Windows has no sandbox")
			}
			m := newTeam(t)
			m.run("git-crypt", "init")
			m.commit(".gitattributes", "*.conf filter=git-crypt diff=git-crypt\n", "old.conf", "old words\n")
			task := m.ready("new.conf", "new words\n", "--mode", mode, "--check", "grep -q 'old words' old.conf")
			assert.Equal(t, 1, task.Stat.Files)
			m.do(task, "discard")
			m.do(task, "restore")
			assert.Equal(t, "new words\n", m.Read(task.Worktree, "new.conf"))

			m.commit("later.txt", "x\n")
			m.do(task, "merge")
			assert.Equal(t, "new words\n", m.Read(m.repo, "new.conf"))
			assert.Contains(t, m.Git(m.repo, "cat-file", "blob", "main:new.conf"), "GITCRYPT")
		})
	}
}
