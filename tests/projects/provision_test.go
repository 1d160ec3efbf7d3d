package projects_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

func (s shop) project(args ...string) api.ProjectDetail {
	return harness.Decode[api.ProjectDetail](s.World, s.Drover(append([]string{"project", args[0], "--json"}, args[1:]...)...))
}

func TestSetUpFinishesBeforeTheAgent(t *testing.T) {
	s := newShop(t)
	s.commit(".gitignore", "deps/\n")
	s.set("--setup", toolCommand)
	id := s.start()
	setup := s.tool.Next()
	setup.Print("fetching")
	s.awaitOutput(id, func(c api.Commands) bool { return c.Setup != nil && c.Setup.Output == "fetching\n" })
	assert.Equal(t, task.Preparing, s.Task("show", string(id)).State)
	processes := withChildren(setup)
	setup.Write("deps/lib", "x")
	setup.Exit(0)
	turn := s.work("new\n")
	assertGone(t, processes)
	assert.FileExists(t, filepath.Join(turn.Dir, "deps", "lib"))
	s.Settled(id, task.Ready, "")
}

func TestAFailedOrStoppedSetUpStartsNoAgentAndACrashedOneRunsAgain(t *testing.T) {
	s := newShop(t)
	engine := s.Serve()
	s.set("--setup", "false\necho not reached")
	id := s.start()
	s.Settled(id, task.NeedsAttention, task.SetupFailed)
	assert.Empty(t, s.commands(id).Setup.Output)

	s.set("--setup", toolCommand)
	s.resume(id)
	processes := withChildren(s.tool.Next())
	s.do(id, "stop")
	assertGone(t, processes)
	s.Settled(id, task.Stopped, "")

	s.resume(id)
	processes = withChildren(s.tool.Next())
	s.Crash(engine)
	s.Must("list")
	assertGone(t, processes)
	s.tool.Next().Exit(0)
	assert.Contains(t, s.work("new\n").Prompt, "Change a.txt")
	s.Settled(id, task.Ready, "")
}

func TestEnvFilesAreOfferedCopiedAndNeverCommittedOrLogged(t *testing.T) {
	const secret = "s3cr3t-value-9f"
	s := newShop(t)
	s.commit(".gitignore", ".env*\nlocal/\nnode_modules/\n", ".worktreeinclude", "\ufeff# Certificates\r\n\r\nlocal/*.pem\r\n../outside\r\n")
	s.place(".env", "API_KEY="+secret+"\n", "web/.env.local", "A=1\n", "local/é dev.pem", "pem", "local/big.db", "db", "node_modules/x/.env", "no")
	require.NoError(t, os.Chmod(filepath.Join(s.repo, "local", "é dev.pem"), 0o750))
	assert.Equal(t, []string{".env", "web/.env.local"}, s.project("add", s.repo).Offered)
	added := s.project("add", s.repo, "--copy-env")
	assert.Equal(t, []string{".env", "local/é dev.pem", "web/.env.local"}, added.Copies)
	assert.Empty(t, added.Offered)

	id := s.start("--check", "cat .env")
	turn := s.agent.Turn()
	for name, mode := range map[string]os.FileMode{".env": 0o600, "local/é dev.pem": 0o750} {
		info, err := os.Stat(filepath.Join(turn.Dir, name))
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm())
	}
	assert.NoFileExists(t, filepath.Join(turn.Dir, "local", "big.db"))
	turn.Write(".gitignore", "")
	s.Git(turn.Dir, "add", "--all")
	turn.Finish("Done.")
	s.Settled(id, task.Ready, "")
	assert.Equal(t, "API_KEY=[hidden]\n", s.commands(id).Checks[0].Output)
	assert.Contains(t, s.warnings(id), "../outside")

	s.do(id, "discard")
	s.do(id, "restore")
	assert.Contains(t, s.Read(turn.Dir, ".env"), secret)
	s.do(id, "merge")
	assert.Empty(t, s.Git(s.repo, "log", "--all", "--oneline", "--", ".env", "web", "local"))
	found := s.Finish(s.Command("grep", "-rl", secret, string(s.Data)))
	assert.Equal(t, harness.Result{Code: 1}, found, "no copy or log is left in the data folder")
}

func TestTheRunCommandGetsAFreePortForEachTask(t *testing.T) {
	s := newShop(t)
	engine := s.Serve()
	first, second := s.ready(), s.ready()
	s.Refused(s.on(first.ID, "service", "start"), "no run command")
	s.set("--run", toolCommand)
	start := func(id task.ID) api.Service {
		return harness.Decode[api.Service](s.World, s.on(id, "service", "start", "--json"))
	}
	service := start(first.ID)
	server := s.tool.Next()
	assert.Equal(t, []string{first.Worktree, strconv.Itoa(service.Port)}, []string{server.Dir, server.Getenv("PORT")})
	listener, err := new(net.ListenConfig).Listen(s.Ctx, "tcp", fmt.Sprint("127.0.0.1:", service.Port))
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	server.Print("listening")
	s.awaitOutput(first.ID, func(c api.Commands) bool { return c.Service.Output != "" })
	assert.Contains(t, s.do(first.ID, "service", "log"), "listening")
	assert.Equal(t, service.Port, s.Task("show", string(first.ID)).Port)

	assert.NotEqual(t, service.Port, start(second.ID).Port)
	others := withChildren(s.tool.Next())
	processes := withChildren(server)
	s.do(first.ID, "service", "stop")
	assertGone(t, processes)
	assert.Zero(t, s.Task("show", string(first.ID)).Port)

	start(first.ID)
	processes = withChildren(s.tool.Next())
	s.do(first.ID, "discard")
	assertGone(t, processes)

	require.True(t, others[0].Alive())
	s.Crash(engine)
	s.Must("list")
	assertGone(t, others)
}

func TestAProjectsFlagsReachItsSettings(t *testing.T) {
	s := newShop(t)
	s.Git(s.repo, "branch", "develop")
	s.Refuses("Give a setting", "project", "set", s.repo)
	s.set("--base", "develop", "--agent", "claude", "--branch-prefix", "me", "--timeout", "2m")
	assert.Equal(t, task.ProjectSettings{Base: "develop", Agent: "claude", BranchPrefix: "me", TimeoutSeconds: 120}, s.project("show", "SHOP").Settings)
}
