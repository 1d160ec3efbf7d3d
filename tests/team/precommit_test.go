//go:build real

package team_test

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

// trimSpaces edits files, and so makes pre-commit refuse.
const trimSpaces = `repos:
- repo: local
  hooks:
  - {id: trim, name: trim spaces, language: system, entry: "perl -pi -e 's/ +$//'", files: '\.txt$'}
  - {id: todo, name: no to-dos, language: pygrep, entry: TODO, files: '\.txt$'}
`

func withPreCommit(t *testing.T) team {
	m := newTeam(t)
	m.commit(".pre-commit-config.yaml", trimSpaces)
	m.run("pre-commit", "install")
	return m
}

func TestPreCommitFixesAreCheckedAndLand(t *testing.T) {
	m := withPreCommit(t)
	seen := filepath.Join(m.Dir, "seen")
	queued := m.ready("c.txt", "c  \n", "--check", "cat c.txt >>"+seen)
	said := m.do(queued, "merge-queue", "add")
	assert.Contains(t, said, "files were modified by this hook")
	assert.Equal(t, "c\n", m.Read(m.repo, "c.txt"))
	assert.Equal(t, "c  \nc\n", m.Read(seen), "the checks ran again on what landed")

	unchecked := m.ready("d.txt", "d  \n")
	m.do(unchecked, "push")
	assert.Equal(t, "d", m.Git(m.origin, "show", unchecked.Branch+":d.txt"))
	assert.Equal(t, "d\n", m.Read(unchecked.Worktree, "d.txt"))
	assert.Equal(t, "2", m.Git(m.origin, "cat-file", "-s", unchecked.Branch+":d.txt"))
}

func TestPreCommitStopsWhatItCannotFixOrWhatThenFails(t *testing.T) {
	m := withPreCommit(t)
	before := m.Git(m.repo, "rev-parse", "main")
	todo := m.ready("c.txt", "TODO\n")
	assert.Contains(t, m.Drover("merge", string(todo.ID)).Stderr, "c.txt:1:TODO")

	broken := m.ready("d.txt", "d  \n", "--check", "grep -q 'd  ' d.txt")
	assert.Contains(t, m.Drover("merge", string(broken.ID)).Stderr, "A commit hook changed d.txt")
	m.Settled(broken.ID, task.NeedsAttention, task.CheckFailed)
	assert.Equal(t, before, m.Git(m.repo, "rev-parse", "main"))
}

func TestPreCommitFixesALineThatOnlyTheTargetHas(t *testing.T) {
	m := withPreCommit(t)
	const middle = "2\n3\n4\n5\n"
	m.commit("c.txt", "1\n"+middle+"6\n")
	first := m.ready("c.txt", "one  \n"+middle+"6\n")
	m.commit("c.txt", "1\n"+middle+"six  \n")
	m.do(first, "merge")
	assert.Equal(t, "one\n"+middle+"six\n", m.Read(m.repo, "c.txt"))
}

func TestPreCommitRunsInTheSandbox(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no sandbox")
	}
	m := withPreCommit(t)
	m.do(m.ready("c.txt", "c  \n", "--mode", "full"), "merge")
	assert.Equal(t, "c\n", m.Read(m.repo, "c.txt"))
}
