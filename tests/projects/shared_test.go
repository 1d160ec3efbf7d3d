package projects_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
	"drover/tests/harness"
)

func (s shop) fingerprint() string {
	return harness.Decode[struct{ Fingerprint string }](s.World, s.Drover("project", "show", "--json", s.repo)).Fingerprint
}

func (s shop) approve(fingerprint string) harness.Result {
	return s.Drover("project", "approve", s.repo, "--fingerprint", fingerprint)
}

func TestSharedCommandsRunOnlyAfterThatTextIsApproved(t *testing.T) {
	s := newShop(t)
	ran := filepath.Join(s.Dir, "ran")
	s.commit(".drover.toml", "\ufeffsetup = 'echo one >> "+ran+"'\r\nchecks = ['grep -q new a.txt']\r\nbranch_prefix = 'team'\r\n")
	id := s.start()
	held := s.Settled(id, task.NeedsAttention, task.SetupFailed)
	assert.Equal(t, task.ActionOpenProject, held.Action)
	assert.Regexp(t, "^team/", held.Branch)
	assert.NoFileExists(t, ran)
	assert.Contains(t, s.Must("project", "show", s.repo), "| echo one >> "+ran)
	s.Refused(s.approve(""), "--fingerprint")

	first := s.fingerprint()
	assert.Zero(t, s.approve(first).Code)
	s.resume(id)
	turn := s.agent.Turn()
	turn.Write(".drover.toml", "checks = ['true']\nteardown = 'echo agent >> "+ran+"'\n")
	s.Git(turn.Dir, "commit", "-am", "Relax the checks")
	turn.Finish("Done.")
	s.Settled(id, task.NeedsAttention, task.CheckFailed)
	s.do(id, "discard")

	s.commit(".drover.toml", "setup = 'echo two >> "+ran+"'\nchecks = ['grep -q new a.txt']\n")
	s.Refused(s.approve(first), "as they are now")
	id = s.start()
	s.Settled(id, task.NeedsAttention, task.SetupFailed)
	assert.Equal(t, []task.Command{{Purpose: task.ForSetup, Text: "echo two >> " + ran}}, s.project("show", s.repo).Undecided)
	s.Must("project", "decline", s.repo)
	s.resume(id)
	s.work("new\n")
	assert.Equal(t, task.StandingNone, s.Settled(id, task.Ready, "").Checks)
	assert.Equal(t, "one\n", s.Read(ran))
}

func TestTheSharedFileGivesDefaultsButRunsNothingUnasked(t *testing.T) {
	s := newShop(t)
	s.Git(s.repo, "branch", "develop")
	ran := filepath.Join(s.Dir, "ran")
	s.commit(".drover.toml", "agent = 'claude'\nrun = 'touch "+ran+"'\nteardown = 'touch "+ran+"'\n")
	s.place(".drover.toml", "base = 'develop'\n")
	started := s.Task("run", "--detach", "--repo", s.repo, "Do it")
	s.work("new\n")
	ready := s.Settled(started.ID, task.Ready, "")
	assert.Equal(t, "main", ready.Base)
	assert.Contains(t, s.warnings(ready.ID), ".drover.toml has uncommitted edits")
	s.Refused(s.on(ready.ID, "service", "start"), "not approved")
	assert.Contains(t, s.on(ready.ID, "discard").Stderr, "It was not run.")
	assert.NoFileExists(t, ran)

	s.commit()
	assert.Equal(t, "develop", s.Start("claude", s.repo, "Do it").Base)
}
