package projects_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

func TestEachRefusedPathIsNamedAndAllowedInOneStep(t *testing.T) {
	s := newShop(t)
	for _, name := range []string{"setup", "turn", "hook", "run", ".ssh"} {
		s.Write(filepath.Join(s.Home, name, "data"), name+"\n")
	}
	hook := filepath.Join(s.repo, ".git", "hooks", "pre-commit")
	s.Write(hook, "#!/bin/sh\ncat ~/hook/data\n")
	require.NoError(t, os.Chmod(hook, 0o700))
	s.set("--setup", "cat ~/setup/data", "--run", "cat ~/run/data")

	id := s.start("--mode", "full", "--check", "mkdir -p ~/.tool/cache")
	s.Settled(id, task.NeedsAttention, task.SetupFailed)
	said := s.Drover("wait", string(id)).Stdout
	assert.Contains(t, said, "The sandbox kept the set-up from reading ~/setup/data.")
	assert.Contains(t, said, "Next: drover unblock "+id)
	s.Refuses("choose from ~/setup/data", "unblock", string(id), "~/.ssh")
	s.Must("unblock", "--detach", string(id))

	turn := s.agent.Turn()
	assert.Contains(t, turn.BashInside("cat ~/turn/data ~/.ssh/data").Output, "turn/data")
	turn.Write("a.txt", "new\n")
	turn.Finish("Done.")
	failed := s.Settled(id, task.NeedsAttention, task.CheckFailed)
	assert.Equal(t, "The sandbox kept the agent and a check from reading ~/turn/data, and from writing to ~/.tool.", task.DescribeBlocks(failed.Blocks))
	s.Must("unblock", string(id), "~/.tool")
	assert.Empty(t, s.Settled(id, task.Ready, "").Blocks, "work that passed its checks raises no alarm")
	assert.DirExists(t, filepath.Join(s.Home, ".tool", "cache"))

	s.do(id, "service", "start")
	s.Await(id, func(now api.Task) bool { return len(now.Blocks) > 0 && now.Port == 0 })
	s.do(id, "unblock")
	s.awaitOutput(id, func(c api.Commands) bool { return c.Service != nil && c.Service.Output == "run\n" })

	assert.Contains(t, s.Drover("merge", string(id)).Stderr, "The sandbox kept a commit hook from reading ~/hook/data.")
	assert.Contains(t, s.Must("show", string(id)), "Next: drover unblock")
	s.do(id, "unblock")
	s.do(id, "merge")
	assert.Contains(t, s.Must("project", "show", s.repo), "~/hook/data")

	assert.DirExists(t, filepath.Join(string(s.Data), "worktrees", ".caches", string(failed.Project)))
	s.Must("disk", "free", "--build-caches")
	assert.NoDirExists(t, filepath.Join(string(s.Data), "worktrees", ".caches", string(failed.Project)))
}
