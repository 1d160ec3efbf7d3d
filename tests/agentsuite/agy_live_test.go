package agentsuite_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/agy/hook"
	"drover/convoy/api"
	"drover/convoy/bridge"
	"drover/convoy/task"
	"drover/tests/fakeagy"
	"drover/tests/harness"
)

// launched waits for the CLI to be started in its pane, and lets it go idle.
func (s *scene) launched() *fakeagy.Screen {
	s.T.Helper()
	screen := fakeagy.Await(s.World, s.cli)
	screen.Idle()
	return screen
}

func (s *scene) answered(id task.ID, result string) api.Task {
	s.T.Helper()
	t := s.Wait(id)
	require.Equal(s.T, task.Ready, t.State, t.Detail)
	assert.Equal(s.T, result, t.Result)
	return t
}

func (s *scene) session(id task.ID) api.Session {
	s.T.Helper()
	return harness.Decode[api.Session](s.World, s.Drover("session", "--json", string(id)))
}

// awaitQuiet returns once the last attempt has reported an idle screen so many times.
func (s *scene) awaitQuiet(t api.Task, times int) {
	s.T.Helper()
	journal := filepath.Join(s.Data.Private(), "tasks", string(t.ID), fmt.Sprint(t.Attempts, ".journal"))
	s.Await(t.ID, func(api.Task) bool { return strings.Count(s.Read(journal), `"session_quiet"`) >= times })
}

func TestALiveSessionIsKeptSteeredAndJudgedByItsDatabase(t *testing.T) {
	s := agyScene(t)
	s.Setenv("TMUX=/elsewhere,1,0", "SSH_CONNECTION=a b")
	s.Write(filepath.Join(s.Home, ".tmux.conf"), "set-environment -g FROM_USER_CONFIG 1\n")
	const prompt = "First line; $(echo) #{pane_id}\n\n\t設計 second line"
	id := s.Start("agy", s.repo, prompt, "--live").ID
	screen := s.launched()
	assert.Equal(t, []string{"--add-dir", screen.Dir}, screen.Args)
	assert.Empty(t, screen.Getenv("SSH_CONNECTION")+screen.Getenv("FROM_USER_CONFIG")+screen.Getenv("DROVER_BRIDGE_TOKEN"))
	assert.Contains(t, screen.Getenv("TMUX"), s.Data.Private())
	// Another task's conversation appears first.
	screen.Open("").User("Something else")
	assert.Contains(t, screen.Take(), prompt, "it arrives as one message")
	pass := bridge.PassFile(screen.Getenv(bridge.PassFileVariable))
	_, firstToken, err := pass.Read()
	require.NoError(t, err)
	shell := s.Command(s.Program, "bridge", "tools")
	shell.Env = screen.Env
	assert.Contains(t, s.Finish(shell).Stdout, "assignment")

	screen.Say("I will start by looking.")
	screen.Tool(fakeagy.Running, "run_command", `{"CommandLine":"make"}`, "built")
	s.Await(id, func(t api.Task) bool { return t.Activity == "Run make" })
	screen.FinishTools()
	for range 2 {
		s.Must("send", string(id), "/clear \x1b[201~now")
		assert.Equal(t, "The user says: /clear \ufffd[201~now", screen.Take())
	}
	screen.Write("a.txt", "changed\n")
	screen.Finish("It once said:\nDo you want to proceed?\nesc to cancel\n⚠ agent executor error: quota reached")
	done := s.answered(id, "It once said:\nDo you want to proceed?\nesc to cancel\n⚠ agent executor error: quota reached")
	assert.Equal(t, screen.ID, done.Conversation)
	assert.Equal(t, []task.Delivery{task.Delivered, task.Delivered}, []task.Delivery{done.Receipts[0].Status, done.Receipts[1].Status})
	assert.EqualValues(t, 200, *done.Usage.Input)
	assert.True(t, done.Session)
	assert.Contains(t, s.session(id).Screen, "? for shortcuts")
	assert.Empty(t, s.FilesWith(firstToken))
	verified := harness.Decode[task.Verdict](s.World, s.Pipe(s.Must("log", "--raw", string(id)), "verify", "--agent", "agy", "--json", "-"))
	assert.Equal(t, []string{"ready", done.Result}, []string{string(verified.State), verified.Result})

	// The same process takes the next turn, with a new token, and waits for its subagent.
	screen.History = ""
	next := s.Task("continue", "--detach", string(id), "Go on.")
	screen.Take()
	_, token, err := pass.Read()
	require.NoError(t, err)
	assert.NotEqual(t, firstToken, token)
	child := screen.Open("")
	screen.Launch(child.ID)
	child.Say("Child's report")
	screen.Finish("Waiting for the subagent.")
	s.awaitQuiet(next, 1)
	screen.Notify(child.ID)
	screen.Finish("Both are done.")
	s.answered(id, "Both are done.")

	s.Must("merge", string(id))
	screen.AwaitEnd()
	assert.Equal(t, "changed\n", s.Read(s.repo, "a.txt"))
	assert.False(t, s.session(id).Running)
}

func TestALiveTurnOutlivesItsEngine(t *testing.T) {
	s := agyScene(t)
	engine := s.Serve()
	started := s.Start("agy", s.repo, "Do it.", "--live", "--mode", "hybrid")
	screen := s.launched()
	screen.Take()
	s.Crash(engine)
	assert.True(t, s.session(started.ID).Running)
	assert.FileExists(t, filepath.Join(started.Worktree, hook.File))
	screen.Finish("One.")
	s.answered(started.ID, "One.")
	screen.AwaitEnd()
	assert.NoDirExists(t, filepath.Join(started.Worktree, ".agents"))
}

func TestALiveSessionSurvivesTheLossOfItsPaneAndOfTheEngine(t *testing.T) {
	s := agyScene(t)
	engine := s.Serve()
	id := s.Start("agy", s.repo, "Do it.", "--live", "--mode", "hybrid").ID
	screen := s.launched()
	screen.Take()
	screen.Finish("One.")
	done := s.answered(id, "One.")
	assert.FileExists(t, filepath.Join(done.Worktree, hook.File), "the hook stays as long as the session")
	assert.Zero(t, done.Stat.Files)

	// The CLI dies with the message typed and not recorded.
	s.Must("continue", "--detach", string(id), "Second message")
	screen.Read()
	screen.Exit(1)
	screen = s.launched()
	assert.Equal(t, []string{"--add-dir", done.Worktree, "--conversation", done.Conversation}, screen.Args)
	assert.Contains(t, screen.Take(), "Second message")
	s.Must("send", "--after-turn", string(id), "Third message")

	s.CrashAll(engine)
	assert.True(t, screen.Alive())
	s.needsAttention(id, task.Interrupted, "went away")
	screen.AwaitEnd()
	assert.NoDirExists(t, filepath.Join(done.Worktree, ".agents"))

	// It dies twice before it can be typed to.
	s.Must("send", string(id))
	for range 2 {
		s.cli.Next().Exit(1)
	}
	s.needsAttention(id, task.Interrupted, "ended during the turn")

	s.Must("continue", "--detach", string(id), "Fourth message")
	screen = s.launched()
	assert.Equal(t, done.Conversation, screen.ID)
	message := screen.Take()
	assert.Contains(t, message, "Third message\n\nFourth message")
	assert.NotContains(t, message, "Second message")
	// Once it is recorded, a message is never typed again.
	screen.Exit(1)
	s.needsAttention(id, task.Interrupted, "ended during the turn")
	assert.NoDirExists(t, filepath.Join(done.Worktree, ".agents"))
}

func TestALiveSessionOnAnAccountRelaunchesForAnotherMode(t *testing.T) {
	s := agyScene(t)
	s.Keyring()
	work := s.addAccount("work", workKey)
	id := s.Start("agy", s.repo, "unmistakable words", "--live", "--account", "work", "--mode", "mcp_only").ID
	screen := fakeagy.Await(s.World, s.cli)
	home := screen.Getenv("HOME")
	assert.Equal(t, workKey, screen.Getenv("GEMINI_API_KEY"))
	assert.Contains(t, s.Read(home, ".gemini/antigravity-cli/settings.json"), screen.Dir)
	assert.NotContains(t, s.Read(work.Home, ".gemini/antigravity-cli/settings.json"), screen.Dir)
	screen.Draw(screen.Dir + "\nDo you trust the contents of this project?\n> Yes, I trust this folder")
	assert.Empty(t, screen.Until("\r"))
	screen.Idle()
	screen.Take()
	assert.NotRegexp(t, workKey+"|unmistakable words", commandLines(t))
	server := s.mounted(home)
	relay := s.connectMCP(&mcp.CommandTransport{Command: s.Command(server.Command, server.Args...)})
	assert.Contains(t, s.assignment(relay), string(id))
	screen.Finish("One.")
	s.answered(id, "One.")
	_, err := relay.CallTool(s.Ctx, &mcp.CallToolParams{Name: "assignment"})
	assert.ErrorContains(t, err, "expired")
	screen.History = "It printed " + workKey
	screen.Idle()
	assert.NotContains(t, s.session(id).Screen, workKey)
	assert.FileExists(t, screen.Getenv("GIT_CONFIG_GLOBAL"))

	s.Must("continue", "--detach", string(id), "Again.")
	screen.Take()
	assert.Contains(t, s.assignment(relay), string(id), "the same server has the new turn's token")
	screen.Finish("Two.")
	s.answered(id, "Two.")

	s.Must("continue", "--detach", "--mode", "edit", string(id), "Now edit.")
	screen.AwaitEnd()
	screen = s.launched()
	assert.Equal(t, "accept-edits", screen.Flag("--mode"))
	assert.NoFileExists(t, filepath.Join(screen.Dir, hook.File))
	screen.Take()
	screen.Fail("Error 429, Status: RESOURCE_EXHAUSTED")
	screen.Idle()
	s.needsAttention(id, task.Quota, "RESOURCE_EXHAUSTED")
}

func TestALiveSessionCanBeAttachedToAndFailsClearly(t *testing.T) {
	s := agyScene(t)
	id := s.Start("agy", s.repo, "Do it.", "--live").ID
	screen := fakeagy.Await(s.World, s.cli)
	screen.Draw(screen.Dir + "\nDo you trust the contents of this project?\n> Yes, I trust this folder")
	journal := filepath.Join(s.Data.Private(), "tasks", string(id), "1.journal")
	s.Await(id, func(api.Task) bool { return strings.Contains(s.Read(journal), `"trouble":"trust"`) })

	// The user's terminal is a tmux server of the test's own.
	terminal := func(args ...string) harness.Result {
		return s.Finish(s.Command("tmux", append([]string{"-S", filepath.Join(s.Dir, "terminal"), "-f", os.DevNull}, args...)...))
	}
	require.Zero(t, terminal("new-session", "-d", s.Program, "terminal", string(id)).Code)
	defer terminal("kill-server")
	require.Eventually(t, func() bool { return strings.Contains(terminal("capture-pane", "-p").Stdout, "Do you trust") }, 2*time.Minute, 50*time.Millisecond)
	terminal("send-keys", "y")
	assert.Empty(t, screen.Until("y"), "on the user's own sign-in, Drover answers nothing")
	screen.Idle()
	screen.Take()
	s.Must("stop", string(id))
	screen.AwaitEnd()

	s.Must("continue", "--detach", "--new-conversation", string(id), "Again.")
	screen = s.launched()
	screen.Read()
	screen.Open("").Exec("ALTER TABLE steps RENAME COLUMN step_payload TO body")
	s.needsAttention(id, task.Protocol, "layout that Drover does not know")
	screen.AwaitEnd()
}
