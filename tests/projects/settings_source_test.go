package projects_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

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
