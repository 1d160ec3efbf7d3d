package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheMemoryKeepsItsNewestAnswersWithinItsBudget(t *testing.T) {
	t.Parallel()
	var m memory
	answer := strings.Repeat("x", longestAnswer/2)
	const questions = 4 * memoryBudget / longestAnswer
	for i := range questions {
		m.add(fmt.Sprintf("%04d", i), "replaced")
		m.add(fmt.Sprintf("%04d", i), answer)
	}
	m.add("too long", answer+answer)
	assert.Equal(t, m.answers.Len()*(4+len(answer)), m.bytes)
	assert.LessOrEqual(t, m.bytes, memoryBudget)
	for question, kept := range map[string]bool{"0000": false, fmt.Sprintf("%04d", questions-1): true, "too long": false} {
		_, known := m.get(question)
		assert.Equal(t, kept, known, question)
	}
}

func TestASecondForecastAsksGitNothingAndStillSeesTheTargetMove(t *testing.T) {
	f, j := edited(t)
	j.foresee()
	var processes atomic.Int32
	f.runner.before = func(Command) { processes.Add(1) }
	_, err := f.repo.Foresee(f.ctx, j.Workspace, j.Checkpoint, "")
	require.NoError(t, err)
	assert.Equal(t, f.usesReftable(), processes.Load() > 0, "only Git can read a reftable")

	f.commit(f.dir, "a.txt", "user"+tenLines)
	forecast, err := f.repo.Foresee(f.ctx, j.Workspace, j.Checkpoint, "")
	require.NoError(t, err)
	assert.Equal(t, []string{"a.txt"}, forecast.Conflicts)
}

func TestNothingIsRememberedOfANameOrOfAShallowHistory(t *testing.T) {
	f := newFixture(t)
	first := f.git(f.dir, "rev-parse", "HEAD")
	f.git(f.dir, "branch", "old")
	second := f.commit(f.dir, "second", "2")
	f.clone("--depth=1", "--no-single-branch")
	contains := func() bool {
		found, err := f.repo.contains(f.ctx, second, first)
		require.NoError(t, err)
		return found
	}
	assert.False(t, contains())
	f.git(f.dir, "fetch", "-q", "--unshallow")
	assert.True(t, contains())

	for i := range 2 {
		unpushed, err := f.repo.countCommits(f.ctx, "HEAD", second)
		require.NoError(t, err)
		assert.Equal(t, i, unpushed)
		f.commit(f.dir, "more", fmt.Sprint(i))
	}
}

func TestARefIsFoundWhereverGitKeepsIt(t *testing.T) {
	f := newFixture(t)
	const ref = remotes + "origin/main"
	tip := func() string {
		upstream, err := f.repo.upstreamOf(f.ctx, "main")
		require.NoError(t, err)
		return upstream.commit
	}
	head := f.git(f.dir, "rev-parse", "HEAD")
	assert.Empty(t, tip())
	f.git(f.dir, "update-ref", ref, head)
	assert.Equal(t, head, tip())
	f.git(f.dir, "pack-refs", "--all")
	if !f.usesReftable() {
		f.delete(f.repo.common, remotes)
	}
	assert.Equal(t, head, tip())
	f.git(f.dir, "update-ref", "-d", ref)
	assert.Empty(t, tip())

	require.NoError(t, os.Rename(f.dir, filepath.Join(f.root, "moved")))
	_, err := f.repo.tip(f.ctx, heads+"main")
	assert.ErrorContains(t, err, "moved", "a repository that is gone is not one without branches")
}
