package projects_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestABrokenSettingsFileStopsTasksUntilItIsCorrected(t *testing.T) {
	s := newShop(t)
	ready := s.ready()
	draft := s.start("--draft")

	s.commit(".drover.toml", "# Ours\ncheck = ['true']\n")
	const mistake = `Line 2 has the unknown key "check". The nearest key is "checks"`
	s.Refused(s.Drover("run", "--agent", "claude", "--repo", s.repo, "Do it"), mistake)
	assert.Contains(t, s.project("show", s.repo).Problems[0], mistake)
	s.Refused(s.on(ready.ID, "merge"), mistake)
	s.resume(ready.ID)
	assert.Contains(t, s.Settled(ready.ID, task.NeedsAttention, task.SetupFailed).Detail, mistake)
	s.do(draft, "queue", "add")
	assert.Contains(t, s.Settled(draft, task.NeedsAttention, task.SetupFailed).Detail, mistake)
	assert.Contains(t, s.do(ready.ID, "review"), "a.txt")
	s.do(ready.ID, "discard")
	assert.NoDirExists(t, ready.Worktree)

	s.commit(".drover.toml", "checks = ['true']\n")
	assert.Zero(t, s.approve(s.fingerprint()).Code)
	s.resume(draft)
	s.work("new\n")
	assert.Equal(t, task.StandingPassed, s.Settled(draft, task.Ready, "").Checks)
}

func TestOnlyACommittedPlainFileHoldsSettings(t *testing.T) {
	s := newShop(t)
	run := []string{"run", "--draft", "--agent", "claude", "--repo", s.repo, "Do it"}
	s.place(".drover.toml", "base = 'gone'\n", "drover.toml", "")
	told := s.Drover(run...).Stderr
	assert.Contains(t, told, "drover.toml in your checkout is not read")
	assert.Contains(t, told, ".drover.toml is in your checkout but not committed in main")
	s.commit()
	s.Refused(s.Drover(run...), `Line 1 has a bad value for "base"`)

	s.remove(s.repo, ".drover.toml")
	require.NoError(t, os.Symlink("drover.toml", filepath.Join(s.repo, ".drover.toml")))
	s.commit()
	s.Refused(s.Drover(run...), "It is a symbolic link")
	s.remove(s.repo, ".drover.toml")
	s.commit(".drover.toml/settings", "")
	s.Refused(s.Drover(run...), "It is a folder")
}

func TestNoTasksWorkChoosesAnotherTasksSettings(t *testing.T) {
	s := newShop(t)
	s.commit(".drover.toml", "checks = ['grep -q good a.txt']\n", ".gitignore", "private\n")
	s.place("private", "mine")
	assert.Zero(t, s.approve(s.fingerprint()).Code)
	// With no branch to land on, only what the tasks inherit can say where their settings are.
	firstID := s.start("--base", s.Git(s.repo, "rev-parse", "HEAD"))
	turn := s.agent.Turn()
	turn.Write("a.txt", "good\n")
	turn.Write(".drover.toml", "")
	turn.Write(".worktreeinclude", "private\n")
	s.Git(turn.Dir, "add", ".")
	s.Git(turn.Dir, "commit", "-m", "Empty the settings")
	turn.Finish("Done.")
	first := s.Settled(firstID, task.Ready, "")
	second := s.start("--after", string(firstID))
	s.work("good again\n")
	s.Settled(second, task.Ready, "")

	for _, flags := range [][]string{
		{"--after", string(second)}, {"--base", first.Branch}, {"--base", "refs/drover/" + string(second) + "/1"},
	} {
		id := s.start(flags...)
		assert.NoFileExists(t, filepath.Join(s.work("bad\n").Dir, "private"), flags)
		s.Settled(id, task.NeedsAttention, task.CheckFailed)
	}
}

func TestOpenTasksMeetACheckThatTheUserCommits(t *testing.T) {
	s := newShop(t)
	s.Git(s.repo, "switch", "-c", "next")
	s.commit(".drover.toml", "checks = ['true']\n")
	assert.Zero(t, s.approve(s.fingerprint()).Code)
	first := s.ready()
	stacked := s.ready("--base", first.Branch)

	s.commit(".drover.toml", "checks = ['false | tail -5']\n")
	assert.Zero(t, s.approve(s.fingerprint()).Code)
	assert.NotZero(t, s.on(first.ID, "merge").Code)
	s.on(stacked.ID, "checks", "run")
	s.Settled(stacked.ID, task.NeedsAttention, task.CheckFailed)

	s.Git(s.repo, "switch", "main")
	s.Git(s.repo, "branch", "-D", "next")
	assert.Equal(t, []task.Command{{Purpose: task.ForCheck, Text: "true"}}, s.commands(first.ID).Configured)
}
