package agentsuite_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

const (
	workKey = "sk-work-0123456789abcdefghij"
	playKey = "sk-play-9876543210zyxwvutsrq"
	userKey = "sk-user-5555555555aaaaaaaaaa"
)

func (s *scene) addAccount(name, key string) task.Account {
	s.T.Helper()
	return harness.Decode[task.Account](s.World, s.Pipe(key, "account", "add", name, "--agent", string(s.agent), "--json"))
}

func (s *scene) accounts() []task.Account {
	return harness.Decode[[]task.Account](s.World, s.Drover("account", "list", "--json"))
}

// commandLines returns the arguments of every process that the user can see.
func commandLines(t *testing.T) string {
	files, err := filepath.Glob("/proc/[0-9]*/cmdline")
	require.NoError(t, err)
	var all strings.Builder
	for _, file := range files {
		line, _ := os.ReadFile(file)
		all.Write(line)
	}
	return all.String()
}

func TestTwoAccountsRunAtOnceAndNoKeyLeaks(t *testing.T) {
	s := newScene(t, "claude")
	keyring := s.Keyring()
	s.Setenv("ANTHROPIC_API_KEY="+userKey, "ANTHROPIC_AUTH_TOKEN="+userKey, "GEMINI_API_KEY="+userKey, "GROQ_API_KEY="+userKey,
		"HTTPS_PROXY=http://proxy.invalid", "XDG_CONFIG_HOME="+filepath.Join(s.Home, "xdg"))
	work, play := s.addAccount("work", workKey+"\n"), s.addAccount("Play", "\ufeff"+playKey+"\r\n")
	assert.Len(t, keyring.Entries(), 2)

	workTask, workTurn := s.begin("--account", "work")
	playTask, playTurn := s.begin("--account", "play")
	ownTask, ownTurn := s.begin()
	running := commandLines(t)
	require.Contains(t, running, s.cli.Path)
	assert.Equal(t, "Play", playTask.Account)

	for _, c := range []struct {
		turn      *fakecli.Turn
		key, home string
	}{{workTurn, workKey, work.Home}, {playTurn, playKey, play.Home}, {ownTurn, userKey, s.Home}} {
		assert.Equal(t, c.key, c.turn.Getenv("ANTHROPIC_API_KEY"))
		for _, key := range []string{workKey, playKey, userKey} {
			assert.Equal(t, key == c.key, strings.Contains(strings.Join(c.turn.Env, "\n"), key), "%s under %s", key, c.home)
		}
		assert.Equal(t, c.home, c.turn.Getenv("HOME"))
		assert.Equal(t, c.home, c.turn.Getenv("USERPROFILE"))
		assert.Equal(t, c.home, filepath.Dir(c.turn.Getenv("XDG_CONFIG_HOME")))
		assert.Equal(t, "http://proxy.invalid", c.turn.Getenv("HTTPS_PROXY"))
		assert.Equal(t, ownTurn.Getenv("PATH"), c.turn.Getenv("PATH"))
	}
	assert.True(t, strings.HasPrefix(work.Home, s.Data.Private()))
	assert.NotEqual(t, work.Home, play.Home)

	workTurn.Warn("debug: using " + workKey)
	workTurn.Say("My key is " + workKey)
	history := filepath.Join(work.Home, ".claude", "history.jsonl")
	s.Write(history, `{"output":"KEY=`+workKey+` and `+workKey+`"}`)
	workTurn.Finish("Done with " + workKey)
	playTurn.Finish("Done with " + playKey)
	s.finish(ownTask, ownTurn)
	assert.Equal(t, "Done with [key hidden]", s.Wait(workTask.ID).Result)
	assert.Equal(t, task.Ready, s.Wait(playTask.ID).State)
	assert.True(t, json.Valid([]byte(s.Read(history))), "the CLI's own record stays readable")

	replies := s.Must("list", "--json") + s.Must("agents", "--json") + s.Must("account", "list", "--json") + s.Must("doctor", "--json")
	for _, id := range []string{string(workTask.ID), string(playTask.ID)} {
		raw, err := s.Client().Raw(s.Ctx, task.ID(id), 1, api.Range{})
		require.NoError(t, err)
		for _, line := range raw.Entries {
			replies += line.Text
		}
		replies += s.Must("show", "--json", id) + s.Must("log", id) + s.Must("log", "--raw", id)
	}
	require.NotEmpty(t, s.FilesWith("My key is"), "the search covers the journals")
	for _, key := range []string{workKey, playKey} {
		assert.NotContains(t, running, key)
		assert.NotContains(t, replies, key)
		assert.Empty(t, s.FilesWith(key))
	}
}

func TestATaskStaysWithItsAccountUntilItIsClosed(t *testing.T) {
	s := newScene(t, "claude")
	keyring := s.Keyring()
	work := s.addAccount("work", workKey)
	done := s.ready("--account", "work")
	s.Refused(s.Pipe(playKey, "account", "add", "WORK", "--agent", "claude"), "drover account set-key work")
	s.Refused(s.Drover("account", "remove", "work"), string(done.ID))

	replaced := harness.Decode[task.Account](s.World, s.Pipe(playKey, "account", "set-key", "work", "--json"))
	assert.True(t, replaced.KeySaved.After(work.KeySaved))
	s.Must("quit")
	turn := s.resume(done)
	assert.Equal(t, playKey, turn.Getenv("ANTHROPIC_API_KEY"))
	assert.Equal(t, work.Home, turn.Getenv("HOME"))
	s.finish(done, turn)
	assert.Equal(t, []task.Account{replaced}, s.agentNamed("claude").Accounts)

	s.Must("discard", string(done.ID))
	assert.Equal(t, replaced, harness.Decode[task.Account](s.World, s.Drover("account", "remove", "Work", "--json")))
	assert.Empty(t, keyring.Entries())
	assert.Empty(t, s.accounts())
	assert.NoDirExists(t, work.Home)

	s.Must("restore", string(done.ID))
	s.Refused(s.Drover("continue", string(done.ID), "Go on."), `no account "work"`)
}

func TestBadAccountInputSavesNothing(t *testing.T) {
	s := newScene(t, "claude")
	keyring := s.Keyring()
	add := func(key string, args ...string) harness.Result {
		result := s.Pipe(key, append([]string{"account", "add"}, args...)...)
		assert.NotContains(t, result.Stderr, workKey)
		return result
	}
	s.Refused(add("", "a", "--agent", "claude"), "under 6 characters")
	s.Refused(add("12345\r\n", "a", "--agent", "claude"), "under 6 characters")
	s.Refused(add("Bearer "+workKey, "a", "--agent", "claude"), "white space")
	s.Refused(add(workKey+"\n"+playKey, "a", "--agent", "claude"), "white space")
	s.Refused(add(workKey+"\x00", "a", "--agent", "claude"), "cannot be printed")
	s.Refused(add(strings.Repeat("k", 1<<16), "a", "--agent", "claude"), "over 2048 bytes")
	s.Refused(add(workKey, "../a", "--agent", "claude"), "account's name")
	s.Refused(add(workKey, "a"), "--agent")
	s.Refused(add("", "a", workKey, "--agent", "claude"), "from stdin")
	s.Refused(add(workKey, "a", "--agent", "practice"), "cannot have named accounts")
	s.Refused(add(workKey, "a", "--agent", "claude", "--provider", "acme"), "choose one of anthropic")
	s.Refused(s.Drover("account", "remove", "a"), "no such account")
	s.Refused(s.Drover("run", "--agent", "claude", "--repo", s.repo, "--account", "a", "Do it."), `no account "a"`)
	assert.Empty(t, keyring.Entries())
	assert.Empty(t, s.accounts())
}

func TestANameMayServeSeveralAgents(t *testing.T) {
	s := newScene(t, "claude")
	s.Keyring()
	// As PowerShell writes a file.
	s.addAccount("work", "\xff\xfea\x00b\x00c\x00d\x00e\x00f\x00\r\x00\n\x00")
	require.Zero(t, s.Pipe(playKey, "account", "add", "work", "--agent", "agy").Code)
	s.Refused(s.Drover("account", "remove", "work"), "agy, claude")
	s.Must("account", "remove", "work", "--agent", "agy")
	_, turn := s.begin("--account", "work")
	assert.Equal(t, "abcdef", turn.Getenv("ANTHROPIC_API_KEY"))
}

func TestDataFoldersShareNoKey(t *testing.T) {
	s := newScene(t, "claude")
	keyring := s.Keyring()
	other := harness.New(t)
	other.Setenv("DBUS_SESSION_BUS_ADDRESS=" + s.Env.Get("DBUS_SESSION_BUS_ADDRESS"))
	s.addAccount("work", workKey)
	require.Zero(t, other.Pipe(playKey, "account", "add", "work", "--agent", "claude").Code)
	assert.Len(t, keyring.Entries(), 2)
	other.Must("account", "remove", "work")
	_, turn := s.begin("--account", "work")
	assert.Equal(t, workKey, turn.Getenv("ANTHROPIC_API_KEY"))
}

func TestAChangedProviderOrAMissingKeyIsRefusedBeforeLaunch(t *testing.T) {
	s := newScene(t, "agy")
	keyring := s.Keyring()
	settings := filepath.Join(s.addAccount("work", workKey).Home, ".gemini", "antigravity-cli", "settings.json")
	assert.JSONEq(t, `{"modelProvider":"gemini"}`, s.Read(settings))
	run := []string{"run", "--agent", "agy", "--repo", s.repo, "--account", "work", "Do it."}

	s.Write(settings, `{"modelProvider":`)
	s.Refused(s.Drover(run...), "no longer sets modelProvider")
	s.Refused(s.Pipe(workKey, "account", "set-key", "work"), "correct or delete it")
	assert.Equal(t, `{"modelProvider":`, s.Read(settings))

	s.Write(settings, "\ufeff"+`{"modelProvider":"google","mine":{"big":12345678901234567890}}`)
	s.Refused(s.Drover(run...), "no longer sets modelProvider")
	require.Zero(t, s.Pipe(workKey, "account", "set-key", "work").Code)
	assert.Contains(t, s.Read(settings), "12345678901234567890")

	// The second task passes its first check, and loses its key while it waits.
	require.NoError(t, s.Client().SetSettings(s.Ctx, api.Settings{Concurrency: 1}))
	first, turn := s.begin("--account", "work")
	assert.Equal(t, workKey, turn.Getenv("GEMINI_API_KEY"))
	queued := s.Start("agy", s.repo, "Next.", "--account", "work")
	keyring.Clear()
	s.finish(first, turn)
	queued = s.Wait(queued.ID)
	assert.Equal(t, task.Unavailable, queued.Reason)
	assert.Contains(t, queued.Detail, "no key for the account work")
	s.Refused(s.Drover(run...), "no key for the account work")
	s.Refused(s.Drover("continue", string(first.ID), "Go on."), "no key for the account work")
}

func TestTheTermsNoticeIsForTheCLIsOwnSignIn(t *testing.T) {
	s := newScene(t, "agy")
	s.Keyring()
	s.addAccount("work", workKey)
	run := []string{"run", "--detach", "--agent", "agy", "--repo", s.repo, "Do it."}
	named := s.Drover(append(run, "--account", "work")...)
	require.Zero(t, named.Code)
	assert.NotContains(t, named.Stderr, "terms")
	assert.Contains(t, s.Drover(run...).Stderr, "terms")
}

func TestGitAndToolsWorkInAPrivateHome(t *testing.T) {
	s := newScene(t, "claude")
	s.Keyring()
	s.repo = s.Repo("home/job/project")
	gitconfig := "[user]\nname = \"A \\\"Quoted\\\" Näme\"\nemail = home@example.com\n[include]\npath = ~/aliases\n" +
		"[includeIf \"gitdir:~/job/\"]\npath = job.inc\n[commit]\ntemplate = ~/template\n[url \"https://example.com/a.b/\"]\ninsteadOf = ex:\n[rerere]\nenabled\n"
	s.Write(filepath.Join(s.Home, ".gitconfig"), gitconfig)
	s.Write(filepath.Join(s.Home, "aliases"), "[alias]\nwho = log -1 --format='%an <%ae>'\n")
	s.Write(filepath.Join(s.Home, "job.inc"), "[user]\nemail = job@example.com\n")
	s.Write(filepath.Join(s.Home, ".config", "git", "ignore"), "*.mine\n")
	s.Write(filepath.Join(s.Home, ".config", "git", "config"), "[pull]\nrebase = true\n")
	s.Write(filepath.Join(s.Home, ".rustup", "settings.toml"), "")
	s.addAccount("work", workKey)
	started, turn := s.begin("--account", "work")
	git := func(args ...string) string {
		cmd := s.Command("git", args...)
		cmd.Dir, cmd.Env = turn.Dir, turn.Env
		result := s.Finish(cmd)
		require.Zero(t, result.Code, result.Stderr)
		return strings.TrimSpace(result.Stdout)
	}

	git("commit", "--allow-empty", "-m", "Mine")
	assert.Equal(t, `A "Quoted" Näme <job@example.com>`, git("who"))
	assert.Equal(t, filepath.Join(s.Home, "template"), git("config", "--path", "commit.template"))
	assert.Equal(t, "https://example.com/a.b/x", git("ls-remote", "--get-url", "ex:x"))
	assert.Equal(t, "true", git("config", "--bool", "rerere.enabled"))
	assert.Equal(t, "true", git("config", "pull.rebase"))
	assert.Equal(t, "x.mine", git("check-ignore", "x.mine"))
	git("config", "--global", "user.name", "Agent")
	assert.Equal(t, gitconfig, s.Read(s.Home, ".gitconfig"))
	assert.Equal(t, filepath.Join(s.Home, ".rustup"), turn.Getenv("RUSTUP_HOME"))
	assert.Empty(t, turn.Getenv("CARGO_HOME"), "the user has none")
	s.finish(started, turn)
	assert.NoFileExists(t, turn.Getenv("GIT_CONFIG_GLOBAL"))
}
