package agentsuite_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/tests/harness"
)

func TestTheTerminalOpensTheSameConversationWithTheAccount(t *testing.T) {
	s := newScene(t, "claude")
	s.Keyring()
	work := s.addAccount("work", workKey)
	started, turn := s.begin("--account", "work", "--model", "opus")
	id := string(started.ID)
	s.Refused(s.Drover("terminal", id), "still running")
	done := s.finish(started, turn)

	loan, err := s.Client().Borrow(s.Ctx, done.ID)
	require.NoError(t, err)
	sent, err := json.Marshal(loan.Handoff)
	require.NoError(t, err)
	assert.NotContains(t, string(sent), workKey)
	require.NoError(t, loan.Return(s.Ctx))

	require.NoError(t, os.RemoveAll(done.Worktree))
	s.Setenv("TERM=mine", "ANTHROPIC_AUTH_TOKEN="+userKey)
	terminal := s.later("terminal", id[:4])
	cli := s.cli.Next()
	assert.Equal(t, []string{"--resume", done.Conversation, "--model", "opus"}, cli.Args)
	assert.Equal(t, done.Worktree, cli.Dir)
	assert.Equal(t, workKey, cli.Getenv("ANTHROPIC_API_KEY"))
	assert.Empty(t, cli.Getenv("ANTHROPIC_AUTH_TOKEN"))
	assert.Equal(t, work.Home, cli.Getenv("HOME"))
	assert.Equal(t, "mine", cli.Getenv("TERM"))

	assert.True(t, s.Task("show", id).InTerminal)
	for _, command := range [][]string{{"continue", id, "Go on."}, {"merge", id}, {"discard", id}, {"terminal", id}} {
		s.Refused(s.Drover(command...), "open in a terminal")
	}
	cli.Write("by-hand.txt", "typed\n")
	cli.Print("Goodbye")
	cli.Exit(0)
	result := terminal()
	assert.Zero(t, result.Code, result.Stderr)
	assert.Equal(t, "Goodbye\n", result.Stdout)
	assert.Contains(t, s.Must("diff", id), "+typed")
	s.finish(done, s.resume(done))
	history := harness.Decode[api.TaskDetail](s.World, s.Drover("show", "--json", id)).History
	assert.Equal(t, []bool{true, false}, []bool{history[0].HandedOff, history[1].HandedOff})
}

func TestATaskComesBackFromATerminalThatIsKilledButNotOneThatIsInterrupted(t *testing.T) {
	s := newScene(t, "claude")
	s.NeedLinux()
	done := s.ready()
	terminal := s.Command(s.Program, "terminal", string(done.ID))
	require.NoError(t, terminal.Start())
	cli := s.cli.Next()
	for range 3 {
		require.NoError(t, terminal.Process.Signal(os.Interrupt))
		assert.True(t, s.Task("show", string(done.ID)).InTerminal)
	}
	assert.True(t, cli.Alive())
	require.NoError(t, terminal.Process.Kill())
	assert.ErrorContains(t, terminal.Wait(), "killed")
	s.Await(done.ID, func(t api.Task) bool { return !t.InTerminal })
}

func TestTheEngineOpensTheUsersTerminal(t *testing.T) {
	s := newScene(t, "claude")
	s.NeedLinux()
	// Like those that open windows from a server, it passes little of its environment on.
	emulator := s.script("my term/kitty", `exec env -i HOME="$HOME" DBUS_SESSION_BUS_ADDRESS="$DBUS_SESSION_BUS_ADDRESS" "$@"`)
	s.Setenv("TERMINAL="+emulator, "DISPLAY=unused")
	done := s.ready()
	opened, err := s.Client().OpenTerminal(s.Ctx, done.ID)
	require.NoError(t, err)
	assert.True(t, opened.Opened, opened.Detail)
	cli := s.cli.Next()
	assert.Equal(t, done.Conversation, cli.Flag("--resume"))
	cli.Exit(0)
	s.Await(done.ID, func(t api.Task) bool { return !t.InTerminal })
}

func TestWithNoTerminalTheCommandCanBePasted(t *testing.T) {
	s := newScene(t, "claude")
	s.NeedLinux()
	s.Data = api.Home(filepath.Join(s.Dir, "it's $HOME; `id`"))
	s.Setenv("DROVER_HOME=" + string(s.Data))
	s.Must("modes", "default", "default")
	done := s.ready()
	opened, err := s.Client().OpenTerminal(s.Ctx, done.ID)
	require.NoError(t, err)
	assert.False(t, opened.Opened)
	assert.Contains(t, opened.Detail, "no display")

	shell := s.Command("sh", "-c", opened.Command)
	shell.Env = s.Env.Without("DROVER_HOME")
	require.NoError(t, shell.Start())
	cli := s.cli.Next()
	assert.Equal(t, done.Conversation, cli.Flag("--resume"))
	cli.Exit(0)
	assert.NoError(t, shell.Wait())
}
